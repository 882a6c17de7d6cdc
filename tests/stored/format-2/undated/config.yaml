task: {source: tables, target: loans.late, as_of: granted}
