modeh(1, reversed(+list, -list)).
