"""Trains simulated participants, whom `--walker` then runs. It needs the extra `phosnav[torch]`.

    python -m phosnav.participant STUDY --out DIR

Every condition gets the same networks, the same walks and the same steps of learning.
"""
