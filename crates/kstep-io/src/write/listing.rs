//! Every kind of answer as headers and records, so that each format is written once.

use std::convert::Infallible;
use std::fmt::{Display, Write};

use kstep::{Class, ClassMove, Field, Guess, Lumping, Number, Real, Recurrence, Role, State, Table};

use crate::Fit;

/// What a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Possibly the user's own text, which every format must escape.
    Name,
    Number,
    Empty,
}

/// The fields of one row. Its buffers serve for the next row too.
#[derive(Default)]
pub(super) struct Record {
    text: String,
    ends: Vec<(usize, Kind)>,
}

impl Record {
    fn push(&mut self, kind: Kind, field: impl Display) -> &mut Self {
        write!(self.text, "{field}").expect("a string takes any text");
        self.ends.push((self.text.len(), kind));
        self
    }

    pub(super) fn name(&mut self, name: impl Display) -> &mut Self {
        self.push(Kind::Name, name)
    }

    pub(super) fn number(&mut self, number: impl Display) -> &mut Self {
        self.push(Kind::Number, number)
    }

    #[inline]
    fn field(&mut self, field: Field) {
        match field {
            Field::Text(text) => self.name(text),
            Field::Integer(integer) => self.number(integer),
            Field::Time(number) | Field::Number(number) => self.number(number),
            Field::Value(value) => self.number(value),
            _ => self.push(Kind::Empty, ""),
        };
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, Kind)> {
        let mut start = 0;
        self.ends.iter().map(move |&(end, kind)| {
            let text = &self.text[start..end];
            start = end;
            (text, kind)
        })
    }

    fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}

/// One pass over a listing. Each call fills in the next record, or tells that there is none.
type Pass<'a> = Box<dyn FnMut(&mut Record) -> bool + 'a>;

/// A table whose records are made as they are visited.
pub(super) struct Listing<'a> {
    pub columns: Vec<String>,
    begin_pass: Box<dyn Fn() -> Pass<'a> + 'a>,
}

impl<'a> Listing<'a> {
    /// One record for each of `items()`.
    pub(super) fn new<I: IntoIterator<IntoIter: 'a>>(
        columns: &[impl ToString],
        items: impl Fn() -> I + 'a,
        fill: impl Fn(&mut Record, I::Item) + Clone + 'a,
    ) -> Self {
        let begin_pass = move || -> Pass<'a> {
            let mut items = items().into_iter();
            let fill = fill.clone();
            Box::new(move |record| {
                let Some(item) = items.next() else { return false };
                record.clear();
                fill(record, item);
                true
            })
        };
        Self { columns: columns.iter().map(ToString::to_string).collect(), begin_pass: Box::new(begin_pass) }
    }

    pub(super) fn try_for_each<E>(&self, mut visit: impl FnMut(&Record) -> Result<(), E>) -> Result<(), E> {
        let mut fill_next = (self.begin_pass)();
        let mut record = Record::default();
        while fill_next(&mut record) {
            visit(&record)?;
        }
        Ok(())
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(&Record)) {
        let Ok(()) = self.try_for_each(|record| {
            visit(record);
            Ok::<(), Infallible>(())
        });
    }

    pub(super) fn table(table: &'a Table) -> Self {
        let fill = |record: &mut Record, row: usize| {
            for key in table.keys() {
                key.fields(row).for_each(|field| record.field(field));
            }
            for values in table.values() {
                let value = values.column().value(row);
                record.field(value.as_deref().map_or(Field::Empty, Field::Value));
            }
        };
        Self::new(&table.columns(), || 0..table.row_count(), fill)
    }

    pub(super) fn fit(fit: &'a Fit, is_rounded: bool) -> Self {
        let scenario = fit.scenarios().next().map(|_| "scenario");
        Self::new(
            &Vec::from_iter(scenario.into_iter().chain(edge_columns(fit.is_continuous()))),
            || fit.lines(),
            move |record, (scenario, (from, to, probability, count))| {
                if let Some(name) = scenario {
                    record.name(name);
                }
                record.name(from).name(to);
                if is_rounded {
                    record.number(Real::from(&probability))
                } else {
                    record.number(probability)
                };
                record.number(count);
            },
        )
    }

    /// The index is i in the coefficient of a(n-i), the term a(i) and the power x^i.
    pub(super) fn recurrence(recurrence: &'a Recurrence) -> Self {
        let parts = [
            ("coefficient", 1usize, recurrence.coefficients()),
            ("term", 0, recurrence.first_terms()),
            ("numerator", 0, recurrence.numerator()),
            ("denominator", 0, recurrence.denominator()),
        ];
        let items = move || {
            parts.into_iter().flat_map(|(part, first_index, values)| {
                (first_index..).zip(values).map(move |(index, value)| (part, index, value))
            })
        };
        Self::new(&["part", "index", "value"], items, |record, (part, index, value)| {
            record.name(part).number(index).number(value);
        })
    }

    /// The coefficient of each power of n in the polynomial of a(n-i).
    pub(super) fn guess(guess: &'a Guess) -> Self {
        let items = || {
            guess.polynomials().iter().enumerate().flat_map(|(index, polynomial)| {
                polynomial.iter().enumerate().map(move |(power, value)| (index, power, value))
            })
        };
        Self::new(&["part", "index", "power", "value"], items, |record, (index, power, value)| {
            record.name("guess").number(index).number(power).number(value);
        })
    }

    pub(super) fn classes(lumping: &'a Lumping) -> Self {
        Self::new(&CLASS_COLUMNS, || lumping.classes(), describe_class)
    }

    /// The classes, each with its moves in one field, as `class=amount;class=amount`.
    pub(super) fn classes_with_moves(lumping: &'a Lumping) -> Self {
        let exit = exit_name(|| lumping.classes().map(Class::example));
        let counted = is_counted(lumping);
        let mut columns = CLASS_COLUMNS.to_vec();
        columns.push(if lumping.is_continuous() { "rates" } else { "probabilities" });
        columns.extend(counted.then_some("counts"));
        let fill = move |record: &mut Record, class: Class<'a>| {
            let list = |amount: fn(ClassMove<'a>) -> Option<Number>| {
                let item = |step: ClassMove<'a>| {
                    let to = step.to().map_or(exit.clone(), |to| to.position().to_string());
                    Some(format!("{to}={}", amount(step)?))
                };
                class.moves().filter_map(item).collect::<Vec<_>>().join(";")
            };
            describe_class(record, class);
            record.name(list(|step| Some(step.rate().unwrap_or_else(|| step.probability()))));
            if counted {
                record.name(list(ClassMove::count));
            }
        };
        Self::new(&columns, || lumping.classes(), fill)
    }

    /// The chain between the classes, which are named by their examples.
    pub(super) fn class_moves(lumping: &'a Lumping) -> Self {
        let exit = exit_name(|| lumping.classes().map(Class::example));
        if lumping.is_continuous() {
            return Self::class_rates(lumping, exit);
        }
        let counted = is_counted(lumping);
        let columns = edge_columns(false).into_iter().filter(|&column| counted || column != "count");
        Self::new(
            &Vec::from_iter(columns),
            || lumping.classes().flat_map(|class| std::iter::repeat(class).zip(class.moves())),
            move |record, (class, step)| {
                record.name(class.example());
                match step.to() {
                    Some(to) => record.name(to.example()),
                    None => record.name(&exit),
                };
                record.number(step.probability());
                if let Some(count) = step.count().filter(|_| counted) {
                    record.number(count);
                }
            },
        )
    }

    /// The same for rates, as a generator, so that it reads back as continuous.
    fn class_rates(lumping: &'a Lumping, exit: String) -> Self {
        let row = |class: Class<'a>| {
            let rates = class.moves().filter_map(move |step| Some((class, step.to(), step.rate()?)));
            [(class, Some(class), class.diagonal())].into_iter().chain(rates)
        };
        Self::new(
            &edge_columns(true)[..3],
            move || lumping.classes().filter(|class| class.role() != Role::Lost).flat_map(row),
            move |record, (from, to, rate)| {
                let to = to.map_or(exit.clone(), |to| to.example().to_string());
                record.name(from.example()).name(to).number(rate);
            },
        )
    }
}

fn edge_columns(is_continuous: bool) -> [&'static str; 4] {
    ["from", "to", if is_continuous { "rate" } else { "probability" }, "count"]
}

const CLASS_COLUMNS: [&str; 4] = ["class", "size", "example", "role"];

fn describe_class(record: &mut Record, class: Class) {
    record.number(class.position()).number(class.size()).name(class.example()).name(class.role());
}

fn is_counted(lumping: &Lumping) -> bool {
    let mut moves = lumping.classes().flat_map(Class::moves).peekable();
    moves.peek().is_some() && moves.all(|step| step.count().is_some())
}

/// Where the moves that enter none of these states go. The name is one that none of them has.
pub(super) fn exit_name<'a, I: Iterator<Item = State<'a>>>(states: impl Fn() -> I) -> String {
    let mut name =
        String::from(if matches!(states().next(), Some(State::Cell(_))) { "off-board" } else { "leak" });
    while states().any(|state| state == State::Name(&name)) {
        name.push('_');
    }
    name
}
