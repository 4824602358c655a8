"""Candidates, fusion, calibration and explanation, behind `Grounder`."""
