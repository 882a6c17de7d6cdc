task: {source: tables, target: reviews.left, as_of: reviewed}
