task: {kb: kb.pl, examples: examples.pl}
