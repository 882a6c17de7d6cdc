task: {source: files.csv, target: stem}
