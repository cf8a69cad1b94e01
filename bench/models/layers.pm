// An acyclic chain of DEPTH layers. Each slot leads to three scattered slots of the next layer.
dtmc

const int DEPTH;
const int WIDTH;

module layers
  layer : [0..DEPTH] init 0;
  slot : [0..WIDTH - 1] init 0;
  [] layer < DEPTH ->
      0.5625 : (layer' = layer + 1) & (slot' = mod(3 * slot + 1, WIDTH))
    + 0.3125 : (layer' = layer + 1) & (slot' = mod(slot * slot + layer, WIDTH))
    + 0.125 : (layer' = layer + 1) & (slot' = mod(101 * slot + 7 * layer + 2, WIDTH));
  [] layer = DEPTH -> true;
endmodule

label "target" = layer = DEPTH & 3 * slot < WIDTH;
