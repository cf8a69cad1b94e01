use kstep::Rows;
use kstep_io::{Layout, ReadOptions};

use crate::{PLANT, assert_noted, check, check_refused, entries, read, read_with, states};

const LINES: &str = "up,up,0.9\nup,slow,0.075\nup,down,0.025\nslow,up,0.5\nslow,down,0.5\n";

#[test]
fn headers_titles_and_footers_do_not_change_the_chain() {
    let tops = [
        "",
        "from,to,probability\n",
        "From State,To State,Transition probability (p)\n",
        "Source,Target,Weight\n",
        "откуда,куда,вероятность\n",
        "# from,to,p\n",
        "Plant report, 2024\n\n,,\nfrom,to,p\n",
        "Plant report, 2024\nExported: 2024-05-01\n",
        "Details,,Values\nfrom,to,p\n,,%\n",
        "sep=,\nfrom,to,p\n",
        "```csv\nfrom,to,p\n",
    ];
    let bottoms = [
        "",
        "\n,,\n \n",
        "Total,,2\n",
        "Source: finance,2024,\n",
        "5 rows\n",
        "Checked, and found correct\n",
        "\x1a",
    ];
    let tables: Vec<_> =
        tops.iter().flat_map(|top| bottoms.map(|bottom| format!("{top}{LINES}{bottom}"))).collect();
    for separator in [",", ";", "\t", " , "] {
        let tables: Vec<_> =
            tables.iter().map(|table| table.replace("sep=,\n", "").replace(',', separator)).collect();
        check(&tables.iter().map(|table| (table.as_str(), PLANT)).collect::<Vec<_>>());
    }
    assert_eq!(entries(&read(format!("sep=,\nfrom,to,p\n{LINES}"))), PLANT);
}

#[test]
fn every_encoding_and_line_end_gives_the_same_names() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["from;to;p", "prêt;café €;1", ""].join(end);
        let little = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let big = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
        let windows = encoding_rs::WINDOWS_1252.encode(&text).0.into_owned();
        let decomposed = text.replace('ê', "e\u{302}").into_bytes();
        for bytes in [format!("\u{feff}{text}").into_bytes(), little, big, windows, decomposed] {
            assert_eq!(entries(&read(bytes)), "prêt>café €=1");
        }
    }
}

#[test]
fn columns_are_found_by_their_headings() {
    check(&[
        ("probability,to,from\n1,b,a\n", "a>b=1"),
        (",from,to,p\n0,a,b,1\n", "a>b=1"),
        ("from,to,count,probability,remark\na,b,7,1,checked\n", "a>b=1"),
        ("from,to,p,source\na,b,1,survey\n", "a>b=1"),
        ("from,to\na,b,0.5\n", "a>b=0.5"),
        ("from   to  p\n a  \"b c\"\t1 # sure\n", "a>b c=1"),
        ("a b 0,5\na c 0,5\n", "a>b=0.5 a>c=0.5"),
        ("| from | to | p |\n|---|:--|--:|\n| a | b | 1 |\n", "a>b=1"),
        ("from,to,p\na,b,0.25\nc,a,1\na,b,0.75\n", "a>b=1 c>a=1"),
        ("from,to,p\na,b,\na,c,1\nd,e,-\nc,c,1\n", "a>c=1 c>c=1 d>d=0"),
    ]);
    assert_noted(read("from,to,year,p\na,b,2024,1\n").notes(), "'year'");
    assert_noted(read("mistä,mihin,p\na,b,1\n").notes(), "'mistä' is read as the state left");
    check_refused(&[("step,from,p\n0,a,1\n2,a,1\n", "from and to"), ("to,mistä,p\na,b,1\n", "from and to")]);
    assert_noted(read("from,to,flow\na,b,1\n").notes(), "'flow'");
}

#[test]
fn names_stay_text() {
    check(&[
        ("from,to,p\nNA,10,1\n10,010,1\n", "10>010=1 NA>10=1"),
        ("from,to\ns7,s07\ns99999999,s7\ns07,s99999999\n", "s07>s99999999=1 s7>s07=1 s99999999>s7=1"),
        ("EU,NA,1\nNA,NA,1\n", "EU>NA=1 NA>NA=1"),
        ("start,end,1\nend,start,1\n", "end>start=1 start>end=1"),
        ("start,end\nend,rest\n", "end>rest=1 start>end=1"),
        ("from,to,p\nto,from,1\np,1,1\n", "p>1=1 to>from=1"),
        ("from,to,p\n#1,#2,1\n# a comment\n#2,Total,1\n", "#1>#2=1 #2>Total=1"),
        ("from,to,p\n\"2,3\",\"say \"\"a\"\"\",1\n", "2,3>say \"a\"=1"),
        ("from,to,p\na;x,b;y,0.5\na;x,c;z,0.5\n", "a;x>b;y=0.5 a;x>c;z=0.5"),
        ("from,to,p\n''=a,'=a,1\n'=a,-1,1\n", "'=a>=a=1 =a>-1=1"),
        ("from,to\nstage 1,2\nstage 2,3\nstage 3,4\n", "stage 1>2=1 stage 2>3=1 stage 3>4=1"),
    ]);
    assert_eq!(states(&read("from,to,p\n9,2,1\n2,5,1\n")), ["9", "2", "5"]);
}

#[test]
fn names_that_differ_only_in_case_are_pointed_out() {
    let genotypes = read("from,to,p\nAa,AA,1/4\nAa,Aa,1/2\nAa,aa,1/4\n");
    assert_eq!(states(&genotypes), ["Aa", "AA", "aa"]);
    assert_noted(genotypes.notes(), "'Aa' and 'AA'");
    check_refused(&[
        ("from,to,p\nup,up,0.9\nUp,down,0.1\n", "'up' and 'Up'"),
        ("from,to,p\npast due,a,0.9\npast  due.,b,0.1\n", "spell them alike"),
    ]);
}

#[test]
fn without_weights_rows_are_scaled_unless_a_rule_is_given() {
    let table = "from,to\na,b\na,b\na,c\nSource: finance,2024\n";
    assert_eq!((entries(&read(table)).as_str(), read(table).rows()), ("a>b=2 a>c=1", Rows::Scale));
    assert_eq!(read_with(table, &ReadOptions::new().rows(Rows::Leak)).unwrap().rows(), Rows::Leak);
    assert_eq!(read(LINES).rows(), Rows::Check);
}

#[test]
fn steps_may_come_in_any_order() {
    check(&[(
        "from,to,step,p\na,b,1e3,1\na,a,0,0.5\na,b,2.0,1\na,b,0,0.5\n",
        "a>a=0.5 a>b=0.5 a>b=1@1000 a>b=1@2",
    )]);
    check_refused(&[
        ("step,from,to,p\n1,a,b,1\n", "step 0"),
        ("step,from,to,p\n0,a,b,1\n-1,a,b,1\n", "line 3, column 1"),
        ("step,from,to,p\n0,a,b,1\n,a,b,1\n", "line 3, column 1"),
    ]);
}

#[test]
fn transposing_swaps_the_columns() {
    let chain = read_with("from,to,p\na,b,1\n", &ReadOptions::new().transpose(true)).unwrap();
    assert_eq!(entries(&chain), "b>a=1");
}

#[test]
fn numbered_states_need_a_header_or_sums_or_a_layout() {
    let weights = "0,1,2\n0,2,5\n1,0,1\n2,2,3\n";
    check(&[("0,1,0.5\n0,2,0.5\n1,0,1\n2,2,1\n", "0>1=0.5 0>2=0.5 1>0=1 2>2=1")]);
    check_refused(&[
        ("0,1,0.5\n0,2,0.5\n1,0,1\n", "--layout"),
        ("i,j,x\n0,1,0.5\n0,2,0.5\n1,0,1\n", "--layout"),
        ("5,6,2\n5,7,5\n6,5,1\n7,7,3\n", "--layout"),
        ("5,6\n6,7\n7,5\n", "--layout"),
        ("mistä,mihin\na,b\nb,a\n", "--layout"),
        (weights, "--layout"),
        ("0,1\n1,2\n2,0\n", "--layout"),
    ]);
    let chain = read_with(weights, &ReadOptions::new().layout(Layout::Edges)).unwrap();
    assert_eq!(entries(&chain), "0>1=2 0>2=5 1>0=1 2>2=3");
}

#[test]
fn a_damaged_line_is_never_taken_for_a_title_or_a_footer() {
    check_refused(&[
        ("a,b,NaN\nb,a,1\n", "'NaN'"),
        ("a,b,half\nb,a,1\n", "'half'"),
        ("a,b\na,c,0.5\nc,a,1\n", "line"),
        ("from,to,p\na,b,1\nc,,1\n", "line 3, column 2"),
        ("from,to,p\na,b,1\nb,a,half\n", "'half'"),
        ("from,to,p\na,b,1\nc,d,#DIV/0!\n", "'#DIV/0!'"),
        ("from,to,p\na,b,1\nb,a\n", "line 3"),
        ("from,to,p\na,b,0.5\n,c,0.5\n", "line 3, column 1"),
        ("from,to,p\na,b,1\nPart two\nb,a,1\n", "line 3"),
        ("from,to,p\na,b,1\nfrom,to,p\nb,a,1\n", "line 3"),
        ("from,to,p\na,b,0,5\na,c,0,5\n", "quotes"),
        ("from,to,p\na,\"b,1\nb,a,1\n", "line 2"),
    ]);
}

#[test]
fn lines_past_the_head_are_read_like_the_first() {
    let ring: String =
        (0..40_000).map(|state| format!("\"s {state}\",s {},1\r\n", (state + 1) % 40_000)).collect();
    let chain = read(format!("from,to,p\r\n{ring}End of report\r\n"));
    assert_eq!(chain.states().len(), 40_000);
    assert!(chain.transitions().all(|(_, from, to, _)| to == Some((from + 1) % 40_000)));
    check_refused(&[(&format!("from,to,p\r\n{ring}s 7,s 9,x\r\n"), "line 40002, column 3")]);
}

#[test]
fn state_is_the_other_end_beside_next_or_previous() {
    check(&[
        ("state,prev_state,n\nb,a,3\n", "a>b=3"),
        ("next_state,state\nb,a\n", "a>b=1"),
        ("cycle,state,next_state,p\n0,a,b,1\n", "a>b=1"),
        ("state,next,count\n1,1,5\n1,2,5\n2,1,1\n", "1>1=5 1>2=5 2>1=1"),
        ("state,new,final\nnew,1,3\n", "new>final=3 new>new=1"),
        ("old,new\n0.5,0.5\n0,1\n", "new>new=1 old>new=0.5 old>old=0.5"),
    ]);
    check_refused(&[
        ("current,previous\na,b\nb,a\n", "--layout"),
        ("current,previous,p\na,b,1\n", "from and to"),
    ]);
}

#[test]
fn numbered_edges_under_a_heading_for_counts_are_not_a_matrix() {
    check(&[("s1,s2,count\n1,1,5\n1,2,5\n", "1>1=5 1>2=5")]);
    check_refused(&[("s1,s2,count\n1,1,5\n1,2,5\n2,1,1\n", "--layout")]);
}

#[test]
fn a_long_table_of_familiar_lines_is_read_like_a_short_one() {
    let lines = "b,a,1\r\nb,b,2\nb,a,0\n\n a , b ,3\n\"b\",a,1\n".repeat(1000);
    check(&[(&format!("from,to,count\n{lines}"), "a>b=3000 b>a=2000 b>b=2000")]);
    check(&[(&format!("to,from,count\n{lines}"), "a>b=2000 b>a=3000 b>b=2000")]);
    check_refused(&[(&format!("from,to,count\n{lines}a,b,-1\n{lines}"), "line 6002, column 3")]);
}

/// Every one of the first hundred lines is tried as the header, against all the rest.
#[test]
fn a_long_table_with_a_broken_header_is_refused_at_its_damaged_line() {
    let lines = "a,b,1\nb,a,2\n";
    let table = format!("from,\0\0\0*\n{}a,,b,1\n{}", lines.repeat(41), lines.repeat(500));
    check_refused(&[(&table, "line 84")]);
}
