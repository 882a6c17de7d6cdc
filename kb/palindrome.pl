modeh(1, palindrome(+list)).
