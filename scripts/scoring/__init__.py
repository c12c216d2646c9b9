"""Labelled cases for `pipetop why`. Every module here that has CASES is a topic."""
