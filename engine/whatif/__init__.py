"""Intervention analysis: scenario comparisons, parameter sweeps, node selection and strength fitting."""
