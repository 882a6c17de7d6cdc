task: {source: sizes.csv, target: size}
