"""Readers for the packages of MMID, the Massively Multilingual Image Dataset."""
