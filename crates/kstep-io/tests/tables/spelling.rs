use crate::{assert_noted, check, check_refused, read};

#[test]
fn a_quoted_comma_marks_thousands_unless_the_sums_say_otherwise() {
    check(&[
        ("from,to,n\na,b,\"1,300\"\na,c,700\n", "a>b=1300 a>c=700"),
        (",a,b\na,\"1,300\",700\n", "a>a=1300 a>b=700"),
        ("from,to,p\na,b,\"12,500\"\na,c,\"87,500\"\n", "a>b=12.5 a>c=87.5"),
        (",a,b\na,\"1,000\",0\nb,0,1\n", "a>a=1 b>b=1"),
        (",a,b\na,\"1,000\",0\nb,5,7\n", "a>a=1000 b>a=5 b>b=7"),
    ]);
}

#[test]
fn other_entries_or_totals_settle_a_doubtful_mark() {
    check(&[
        ("from;to;w\na;b;1,300\na;c;0,5\n", "a>b=1.3 a>c=0.5"),
        ("from;to;w\na;b;1.300\na;c;0,5\n", "a>b=1300 a>c=0.5"),
        ("from;to;w\na;b;1.300\na;c;0.5\n", "a>b=1.3 a>c=0.5"),
        ("from;to;w\na;b;1.300\na;c;2.000.000\n", "a>b=1300 a>c=2000000"),
        ("from,to,w\na,b,1.300\na,c,700\n", "a>b=1.3 a>c=700"),
        (";a;b;Total\na;1.300;700;2.000\n", "a>a=1300 a>b=700"),
        (";a;b;Total\na;1,300;700;2,000\n", "a>a=1300 a>b=700"),
    ]);
}

#[test]
fn a_doubt_that_nothing_settles_is_never_silent() {
    check_refused(&[
        ("from;to;n\na;b;1.300\na;c;700\n", "write 1300 or 1.3000"),
        ("from\tto\tn\na\tb\t1,300\na\tc\t700\n", "line 2, column 3"),
        ("from,to,n\na,b,\"1,300\"\na,c,\"0,5\"\n", "write 1300 or 1,3000"),
        ("from;to;n\na;b;1.300\na;c;1,300\n", "which mark"),
    ]);
    assert_noted(read("from;to;w\na;b;1,300\na;c;2,100\n").notes(), "decimal mark");
}
