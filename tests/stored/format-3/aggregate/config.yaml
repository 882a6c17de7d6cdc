task: {source: tables, target: members.regular}
