"""Which examples a program proves: the plain prover, and a fast evaluator that agrees."""
