pos(initial("ada lovelace", "L")).
pos(initial("alan mathison turing", "T")).
pos(initial("grace hopper", "H")).
pos(initial("john von neumann", "N")).
pos(initial("emmy noether", "N")).
pos(initial("kurt goedel", "G")).
