:- gelog:copies_of('STORED/helper/', 'STORED').
