// a coin
dtmc
module coin
  x : bool;
endmodule
