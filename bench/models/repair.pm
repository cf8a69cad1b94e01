// Twelve identical parts, each good (0), worn (1) or failed (2). A step picks one part at random.
// Only the number of parts in each condition matters, so 3^12 states lump to 91.
dtmc

module part1
  condition1 : [0..2] init 0;
  [] condition1 = 0 -> 0.06 : (condition1' = 1) + 0.94 : true;
  [] condition1 = 1 -> 0.12 : (condition1' = 2) + 0.88 : true;
  [] condition1 = 2 -> 0.24 : (condition1' = 0) + 0.76 : true;
endmodule

module part2 = part1 [condition1 = condition2] endmodule
module part3 = part1 [condition1 = condition3] endmodule
module part4 = part1 [condition1 = condition4] endmodule
module part5 = part1 [condition1 = condition5] endmodule
module part6 = part1 [condition1 = condition6] endmodule
module part7 = part1 [condition1 = condition7] endmodule
module part8 = part1 [condition1 = condition8] endmodule
module part9 = part1 [condition1 = condition9] endmodule
module part10 = part1 [condition1 = condition10] endmodule
module part11 = part1 [condition1 = condition11] endmodule
module part12 = part1 [condition1 = condition12] endmodule

formula failed =
    (condition1 = 2 ? 1 : 0) + (condition2 = 2 ? 1 : 0) + (condition3 = 2 ? 1 : 0)
  + (condition4 = 2 ? 1 : 0) + (condition5 = 2 ? 1 : 0) + (condition6 = 2 ? 1 : 0)
  + (condition7 = 2 ? 1 : 0) + (condition8 = 2 ? 1 : 0) + (condition9 = 2 ? 1 : 0)
  + (condition10 = 2 ? 1 : 0) + (condition11 = 2 ? 1 : 0) + (condition12 = 2 ? 1 : 0);

label "target" = failed >= 6;
