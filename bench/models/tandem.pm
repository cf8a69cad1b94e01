// Two queues in tandem, each with room for ROOM jobs and half full at the start. A step is an arrival,
// a job passed on, or a departure; one that cannot happen changes nothing.
dtmc

const int ROOM;
const double ARRIVE;
const double PASS;

module queues
  first : [0..ROOM] init floor(ROOM / 2);
  second : [0..ROOM] init floor(ROOM / 2);
  [] true ->
      ARRIVE : (first' = min(first + 1, ROOM))
    + PASS : (first' = (first > 0 & second < ROOM) ? first - 1 : first)
           & (second' = (first > 0 & second < ROOM) ? second + 1 : second)
    + (1 - ARRIVE - PASS) : (second' = max(second - 1, 0));
endmodule

label "target" = second = ROOM;
