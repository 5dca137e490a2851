//! What it means when a task file gives a choice's answer as a number. One meaning holds for the file.

use masquerade_core::{Result, Task, bad_input, parse_cell};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Numbering {
    /// The number is the option's own text.
    Text,
    FromZero,
    FromOne,
}

pub(crate) const LETTERS: [&str; 10] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];

pub(crate) struct Choice {
    pub question: String,
    pub answer: String,
    pub options: Vec<String>,
    /// Not a JSON number among options that are JSON strings.
    pub is_typed_alike: bool,
    /// How records with these fields usually count.
    pub custom: Option<Numbering>,
}

impl Choice {
    pub fn number(&self) -> Option<usize> {
        let bare = self.answer.trim_matches(['(', ')']);
        bare.strip_suffix(".0").unwrap_or(bare).parse().ok()
    }

    pub(crate) fn place_of_text(&self) -> Option<usize> {
        let place = |is_it: &dyn Fn(&String) -> bool| self.options.iter().position(is_it);
        place(&|option| *option == self.answer).or_else(|| {
            let value = parse_cell(&self.answer)?;
            place(&|option| parse_cell(option).as_ref() == Some(&value))
        })
    }

    pub fn task(self, picked: Option<usize>) -> Result<Task> {
        let Self { mut question, answer, options, .. } = self;
        let picked = picked.filter(|&at| at < options.len() && options.len() <= LETTERS.len());
        let picked = picked.ok_or_else(|| {
            bad_input!("the answer {answer:?} names none of the options; give its letter, A to J")
        })?;
        for (letter, option) in LETTERS.iter().zip(&options) {
            question.push_str(&format!("\n({}) {option}", letter.to_uppercase()));
        }
        Ok(Task { question, answer: LETTERS[picked].to_uppercase(), tests: None })
    }
}

impl Numbering {
    pub fn pick(self, choice: &Choice) -> Option<usize> {
        let place = choice.number().filter(|_| self != Self::Text);
        match self {
            Self::Text => choice.place_of_text(),
            Self::FromZero => place,
            Self::FromOne => place.and_then(|place| place.checked_sub(1)),
        }
        .filter(|&place| place < choice.options.len())
    }

    /// The meaning that fits the most rows. It is an error if another would do, and give other answers.
    pub fn of(choices: &[&Choice]) -> Result<Self> {
        let picks = |way: Self| choices.iter().map(move |choice| way.pick(choice));
        let fits = |way: Self| picks(way).flatten().count();
        let (as_text, from_zero, from_one) =
            (fits(Self::Text), fits(Self::FromZero), fits(Self::FromOne));
        let most = as_text.max(from_zero).max(from_one);
        // An answer of 2 beside the option "2" need not be that option.
        if as_text == choices.len() && choices.iter().all(|choice| choice.is_typed_alike) {
            return Ok(Self::Text);
        }
        // Where most answers are options, the others may be slips.
        let is_likely = |way: &Self| match way {
            Self::Text => as_text == most || 2 * as_text > choices.len(),
            _ => fits(*way) == most,
        };
        let likely: Vec<_> =
            [Self::Text, Self::FromZero, Self::FromOne].into_iter().filter(is_likely).collect();
        let customary = choices.first().and_then(|choice| choice.custom);
        if let Some(way) = customary.filter(|way| likely.contains(way)) {
            return Ok(way);
        }
        if likely.iter().all(|&way| picks(way).eq(picks(likely[0]))) {
            return Ok(likely[0]);
        }
        Err(bad_input!(
            "the file does not show whether its answers count the options from 0 or from 1{}; give \
             letters, or mark the column as answer_from_0 or answer_from_1 (by that name, or with \
             --column answer=answer_from_1)",
            if likely[0] == Self::Text { ", or are the options themselves" } else { "" }
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::read_tasks;

    fn letters(file: &str) -> String {
        match read_tasks(file.as_bytes()) {
            Ok(file) => file.tasks.iter().map(|task| &*task.answer).collect(),
            Err(error) if error.to_string().contains("from 0 or from 1") => "?".into(),
            Err(error) => panic!("{error}"),
        }
    }

    #[test]
    fn one_meaning_holds_for_the_file_in_json_and_in_a_table() {
        let cases = [
            ("answer", ["w", "x", "y", "z"], "1234", "ABCD"),
            ("answer", ["w", "x", "y", "z"], "2301", "CDAB"),
            ("answer", ["w", "x", "y", "z"], "123", "?"),
            ("answer", ["w", "x", "y", "z"], "04", "?"),
            ("answer_from_0", ["w", "x", "y", "z"], "123", "BCD"),
            ("answer_from_1", ["4", "3", "2", "1"], "123", "ABC"),
            ("answer", ["1", "2", "3", "4"], "2", "B"),
            ("answer", ["4", "3", "2", "1"], "14", "DA"),
            ("answer", ["7", "1", "8", "9"], "1234", "ABCD"),
        ];
        for (column, options, answers, expected) in cases {
            let cells = options.join(",");
            let rows: String = answers.chars().map(|n| format!("Q?,{cells},{n}\n")).collect();
            assert_eq!(letters(&format!("question,A,B,C,D,{column}\n{rows}")), expected);

            let list = options.map(|o| o.parse::<u8>().map_or(format!("{o:?}"), |_| o.into()));
            let list = list.join(",");
            let line =
                |n| format!("{{\"question\":\"Q?\",\"choices\":[{list}],\"{column}\":{n}}}\n");
            assert_eq!(letters(&answers.chars().map(line).collect::<String>()), expected);
        }
    }

    #[test]
    fn a_known_layout_settles_it() {
        assert_eq!(letters("question,option1,option2,option3,answer\nQ?,x,y,z,2\n"), "B");
        let mmlu = r#"{"question":"Q?","subject":"s","choices":["1","5","6","7"],"answer":1}"#;
        assert_eq!(letters(mmlu), "B");
        assert_eq!(letters(&mmlu.replace("subject", "id")), "?");
    }
}
