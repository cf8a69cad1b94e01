// Herman's self-stabilising ring of 15 processes. A process holds a token when its bit equals its
// neighbour's, and then tosses a coin; any other copies its neighbour. All start with a token.
dtmc

module process1
  bit1 : [0..1] init 0;
  [tick] bit1 = bit15 -> 0.5 : (bit1' = 0) + 0.5 : (bit1' = 1);
  [tick] bit1 != bit15 -> (bit1' = bit15);
endmodule

module process2 = process1 [bit1 = bit2, bit15 = bit1] endmodule
module process3 = process1 [bit1 = bit3, bit15 = bit2] endmodule
module process4 = process1 [bit1 = bit4, bit15 = bit3] endmodule
module process5 = process1 [bit1 = bit5, bit15 = bit4] endmodule
module process6 = process1 [bit1 = bit6, bit15 = bit5] endmodule
module process7 = process1 [bit1 = bit7, bit15 = bit6] endmodule
module process8 = process1 [bit1 = bit8, bit15 = bit7] endmodule
module process9 = process1 [bit1 = bit9, bit15 = bit8] endmodule
module process10 = process1 [bit1 = bit10, bit15 = bit9] endmodule
module process11 = process1 [bit1 = bit11, bit15 = bit10] endmodule
module process12 = process1 [bit1 = bit12, bit15 = bit11] endmodule
module process13 = process1 [bit1 = bit13, bit15 = bit12] endmodule
module process14 = process1 [bit1 = bit14, bit15 = bit13] endmodule
module process15 = process1 [bit1 = bit15, bit15 = bit14] endmodule

formula tokens =
    (bit1 = bit15 ? 1 : 0) + (bit2 = bit1 ? 1 : 0) + (bit3 = bit2 ? 1 : 0)
  + (bit4 = bit3 ? 1 : 0) + (bit5 = bit4 ? 1 : 0) + (bit6 = bit5 ? 1 : 0)
  + (bit7 = bit6 ? 1 : 0) + (bit8 = bit7 ? 1 : 0) + (bit9 = bit8 ? 1 : 0)
  + (bit10 = bit9 ? 1 : 0) + (bit11 = bit10 ? 1 : 0) + (bit12 = bit11 ? 1 : 0)
  + (bit13 = bit12 ? 1 : 0) + (bit14 = bit13 ? 1 : 0) + (bit15 = bit14 ? 1 : 0);

label "target" = tokens = 1;
