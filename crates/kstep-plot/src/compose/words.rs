//! Titles and labels that say what was asked.

use kstep::internal::{Gives, KeyColumn, KeyRole, Level, TitleWords};
use kstep::{Board, Number, Set, Steps};

use super::Subject;
use crate::axis::whole_label;
use crate::chart::Heading;
use crate::draw::font;

/// A set is quoted up to this many times the size of its type.
const LONGEST_SET: f64 = 20.0;
/// A set of more items, such as a mask, is not spelled out.
const MOST_ITEMS: usize = 4;

impl Subject<'_> {
    pub(super) fn heading(&self) -> Heading {
        let start = if self.has_starts() {
            Some("from each start".to_owned())
        } else {
            self.query.get_start().map(|start| match self.quoted(start).as_str() {
                "all" => format!("from all {}s", self.noun()),
                start => format!("from {start}"),
            })
        };
        let given = self.query.get_given().map(|given| format!("if lost in {}", self.quoted(given)));
        let rate = self.query.get_discount_rate().map(|rate| format!("discount rate {rate}"));
        let setting: Vec<_> =
            [self.board.map(Board::caption), start, given, rate].into_iter().flatten().collect();
        let mut details =
            if setting.is_empty() { vec![] } else { vec![capitalized(&setting.join(", ")) + "."] };
        let percent =
            |level: Number| format!("With the central {}% of the draws.", &level * &Number::from(100));
        details.extend(self.query.interval_level().map(percent));
        Heading { title: self.style.title.clone().unwrap_or_else(|| self.title()), details }
    }

    fn title(&self) -> String {
        let key = self.table().key(KeyRole::Step).filter(|_| self.steps.len() == 1);
        let only = key.map(|key| key.level(0));
        let (number, name, units) = match self.answer.is_continuous() {
            true => {
                let time =
                    self.query.get_time().and_then(kstep::Times::single).or(only.and_then(Level::time));
                (time.map(Number::to_string), "time", ["unit of time", "units of time"])
            }
            false => {
                let step = self.query.get_steps().and_then(Steps::single).or(only.and_then(Level::integer));
                (step.map(|step| whole_label(step.into())), "step", ["step", "steps"])
            }
        };
        let own_horizons = self.answer.plan().own_horizons();
        let number = number
            .or_else(|| own_horizons.first().filter(|_| own_horizons.len() == 1).map(Number::to_string));
        let has_steps = self.table().key(KeyRole::Step).is_some() && !self.study.is_over_parameter;
        let usual = self.query.title_words();
        let words = TitleWords {
            over_all_time: usual.over_all_time && own_horizons.is_empty() && !has_steps,
            steps: number.as_ref().map(|number| format!("{number} {}", units[usize::from(number != "1")])),
            when: number.map_or_else(|| format!("each {name}"), |number| format!("{name} {number}")),
            target: self.query.get_to().map(|to| self.quoted(to)),
            noun: self.noun(),
            has_last_key: self.last_key_header().is_some(),
            ..usual
        };
        let question = self.answer.question();
        question.spec().title.map_or_else(|| capitalized(&question.to_string()), |title| title(&words))
    }

    /// What the values measure.
    pub(super) fn quantity(&self) -> String {
        self.study.quantity.map_or_else(|| self.own_quantity(), String::from)
    }

    /// What the question's own values measure.
    pub(super) fn own_quantity(&self) -> String {
        match self.query.quantity() {
            "Steps" if self.answer.is_continuous() => "Time",
            quantity => quantity,
        }
        .to_owned()
    }

    /// The header for the names of curves or bars.
    pub(super) fn names_title(&self) -> String {
        let last = self.last_key_header();
        let link = match self.answer.question().spec().gives {
            Gives::Distribution | Gives::Fates => " → ",
            _ => ": ",
        };
        let parts: Vec<_> = self.has_starts().then_some("start").into_iter().chain(last).collect();
        let cases = self.table().keys().iter().filter(|key| key.role() == KeyRole::Case);
        let linked = (!parts.is_empty()).then(|| parts.join(link));
        let phrases: Vec<_> = cases.map(KeyColumn::header).chain(linked.as_deref()).collect();
        capitalized(&phrases.join(", "))
    }

    /// What the key after the start and the step is, if the table has one.
    pub(super) fn last_key_header(&self) -> Option<&str> {
        self.table().keys().iter().find_map(|key| match key.role() {
            KeyRole::State => Some(self.noun()),
            KeyRole::Fate | KeyRole::Quantity => Some(key.header()),
            KeyRole::Case | KeyRole::Start | KeyRole::Step => None,
        })
    }

    fn noun(&self) -> &'static str {
        if self.board.is_some() { "cell" } else { "state" }
    }

    /// A set as it was given, with its cells spelled as they are in legends.
    fn quoted(&self, set: &Set) -> String {
        let spell = |item: &str| {
            let is_bare_cell =
                self.board.is_some() && item.contains(',') && !item.contains(['(', '[', '=', '{']);
            if is_bare_cell {
                format!("({})", item.replace(' ', "").replace(',', ", "))
            } else if let Some(file) = item.trim().strip_prefix('@') {
                format!("the cells of {}", file.rsplit(['/', '\\']).next().unwrap_or(file))
            } else {
                item.trim().to_owned()
            }
        };
        let items: Vec<_> = set.to_string().split(';').take(MOST_ITEMS + 1).map(spell).collect();
        if items.len() > MOST_ITEMS {
            return format!("a set of {}s", self.noun());
        }
        font::shorten(&items.join("; "), 1.0, LONGEST_SET)
    }
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
