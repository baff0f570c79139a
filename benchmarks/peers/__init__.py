"""Pictolex beside other MaxSim engines: latency against agreement, and what each index costs."""
