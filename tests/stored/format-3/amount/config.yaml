task: {source: flats.csv, target: rent}
