:- gelog:copies_of('STORED/recursion/', 'STORED').
