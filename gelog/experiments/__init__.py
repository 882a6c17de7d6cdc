"""Measures programs and settings: scoring, cross-validation and studies."""
