"""Each source yields `Record`s."""
