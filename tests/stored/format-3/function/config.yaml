task: {kb: kb.pl, examples: examples.pl, function: true}
