:- gelog:copies_of('STORED/function/', 'STORED').
