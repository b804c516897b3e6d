//! Formulas such as `50 + 10 * bonus(constitution)`. One is compiled to postfix steps, and can do nothing but arithmetic.

use smallvec::SmallVec;

use super::{StatCurve, tame};

pub const MAX_FORMULA_BYTES: usize = 4096;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormulaError {
    #[error("it is longer than {MAX_FORMULA_BYTES} bytes, or nests more than {MAX_DEPTH} deep")]
    TooLarge,
    #[error("it needs {wanted} {}", if .found.is_empty() { "at its end".into() } else { format!("at '{found}'") })]
    Syntax { wanted: &'static str, found: String },
    #[error("there is no stat '{0}'")]
    UnknownStat(String),
    #[error("there is no function '{0}'. Use {names}", names = FUNCTIONS.map(|it| it.0).join(", "))]
    UnknownFunction(String),
    #[error("{name}() takes {wanted} values, not {found}")]
    Arguments { name: &'static str, wanted: usize, found: usize },
}

type Function = fn(&[f64], &StatCurve) -> f64;

/// Each with the count of its arguments.
const FUNCTIONS: [(&str, usize, Function); 10] = [
    ("bonus", 1, |it, curve| curve.bonus(it[0].floor() as i64) as f64),
    ("min", 2, |it, _| it[0].min(it[1])),
    ("max", 2, |it, _| it[0].max(it[1])),
    ("clamp", 3, |it, _| it[0].max(it[1]).min(it[2])),
    ("floor", 1, |it, _| it[0].floor()),
    ("ceil", 1, |it, _| it[0].ceil()),
    ("round", 1, |it, _| it[0].round()),
    ("abs", 1, |it, _| it[0].abs()),
    ("sqrt", 1, |it, _| it[0].sqrt()),
    ("pow", 2, |it, _| libm::pow(it[0], it[1])),
];
const SUMS: [(char, Function); 2] = [('+', |it, _| it[0] + it[1]), ('-', |it, _| it[0] - it[1])];
const PRODUCTS: [(char, Function); 2] =
    [('*', |it, _| it[0] * it[1]), ('/', |it, _| if it[1] == 0.0 { 0.0 } else { it[0] / it[1] })];

#[derive(Clone, Copy, Debug)]
enum Step {
    Number(f64),
    Stat(usize),
    Call(usize, Function),
}

#[derive(Clone, Debug)]
pub struct Formula(Vec<Step>);

struct Parser<'a> {
    rest: &'a str,
    find: &'a dyn Fn(&str) -> Option<usize>,
    steps: Vec<Step>,
}

impl Formula {
    /// `find` gives the index of a stat.
    pub fn parse(text: &str, find: &dyn Fn(&str) -> Option<usize>) -> Result<Self, FormulaError> {
        if text.len() > MAX_FORMULA_BYTES {
            return Err(FormulaError::TooLarge);
        }
        let mut parser = Parser { rest: text.trim(), find, steps: Vec::new() };
        parser.sum(0)?;
        if parser.rest.is_empty() { Ok(Self(parser.steps)) } else { Err(parser.lacks("+, -, * or /")) }
    }

    /// The indices of those that it reads.
    pub fn stats(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|step| if let Step::Stat(index) = step { Some(*index) } else { None })
    }

    /// A division by 0 gives 0, and so does anything else that has no answer.
    pub fn evaluate(&self, value_of: impl Fn(usize) -> f64, curve: &StatCurve) -> f64 {
        let mut stack = SmallVec::<[f64; 8]>::new();
        for step in &self.0 {
            let value = match *step {
                Step::Number(number) => number,
                Step::Stat(index) => value_of(index),
                Step::Call(count, function) => {
                    let first = stack.len() - count;
                    (function(&stack[first..], curve), stack.truncate(first)).0
                }
            };
            stack.push(tame(value));
        }
        stack[0]
    }
}

impl<'a> Parser<'a> {
    fn lacks(&self, wanted: &'static str) -> FormulaError {
        FormulaError::Syntax { wanted, found: self.rest.chars().take(20).collect() }
    }

    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn word(&mut self) -> &'a str {
        let is_past = |it: char| !(it.is_alphanumeric() || "_.".contains(it));
        let (word, rest) = self.rest.split_at(self.rest.find(is_past).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn chain(
        &mut self,
        operators: [(char, Function); 2],
        operand: impl Fn(&mut Self) -> Result<(), FormulaError>,
    ) -> Result<(), FormulaError> {
        operand(self)?;
        while let Some((_, function)) = operators.into_iter().find(|(sign, _)| self.eat(*sign)) {
            operand(self)?;
            self.steps.push(Step::Call(2, function));
        }
        Ok(())
    }

    fn sum(&mut self, depth: usize) -> Result<(), FormulaError> {
        self.chain(SUMS, |it| it.chain(PRODUCTS, |it| it.operand(depth + 1)))
    }

    fn operand(&mut self, depth: usize) -> Result<(), FormulaError> {
        if depth > MAX_DEPTH {
            return Err(FormulaError::TooLarge);
        } else if self.eat('-') {
            return self.operand(depth + 1).map(|()| self.steps.push(Step::Call(1, |it, _| 0.0 - it[0])));
        } else if self.eat('+') {
            return self.operand(depth + 1);
        } else if self.eat('(') {
            return self.sum(depth).and_then(|()| self.close());
        }
        let (refusal, word) = (self.lacks("a number, a stat or ("), self.word());
        let step = match word.chars().next() {
            None => return Err(refusal),
            Some('0'..='9' | '.') => Step::Number(word.parse().map_err(|_| refusal)?),
            Some(_) if self.eat('(') => self.call(word, depth)?,
            Some(_) => Step::Stat((self.find)(word).ok_or_else(|| FormulaError::UnknownStat(word.into()))?),
        };
        self.steps.push(step);
        Ok(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Step, FormulaError> {
        let known = FUNCTIONS.into_iter().find(|it| it.0 == name);
        let ((name, wanted, function), mut found) =
            (known.ok_or_else(|| FormulaError::UnknownFunction(name.into()))?, 0);
        while found == 0 || self.eat(',') {
            self.sum(depth)?;
            found += 1;
        }
        self.close()?;
        if found == wanted {
            Ok(Step::Call(found, function))
        } else {
            Err(FormulaError::Arguments { name, wanted, found })
        }
    }

    fn close(&mut self) -> Result<(), FormulaError> {
        if self.eat(')') { Ok(()) } else { Err(self.lacks(")")) }
    }
}
