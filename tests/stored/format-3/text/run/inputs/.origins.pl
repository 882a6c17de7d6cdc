:- gelog:copies_of('STORED/kb/', 'STORED').
