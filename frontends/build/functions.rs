//! Compiles a table of builtin functions. Rows refer to shared arrays by index, since pointers in a static
//! would have to be relocated at every start.

use std::collections::HashMap;

use crate::gates::Gates;
use crate::names::Names;
use crate::patterns::{self, Scope, Sets};
use crate::recipes::Recipe;
use crate::table::{self, Entry, Row};
use crate::words::Words;

#[derive(Default)]
struct Arrays {
    parameters: Runs,
    /// Each recipe as the indices of its steps, of which far fewer differ.
    recipes: Runs,
    steps: Runs,
}

/// An array of Rust expressions, in which equal runs stand only once.
#[derive(Default)]
struct Runs {
    items: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Runs {
    /// Where `run` starts.
    fn add(&mut self, run: Vec<String>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend_from_slice(run);
            self.items.len() - run.len()
        })
    }
}

/// A `Functions` expression.
pub fn generate(name: &str, names: &mut Names, gates: &mut Gates) -> String {
    let (definitions, rows): (Vec<_>, Vec<_>) =
        table::rows(name).into_iter().partition(|row| row.text.starts_with("set "));
    let sets: Sets = definitions.iter().map(set).collect();
    let (mut arrays, mut entries) = (Arrays::default(), Vec::new());
    for row in &rows {
        // A row stands once for each number of its optional parameters that a call can give.
        for given in 0.. {
            let (value, has_more) = signature(row, given, &sets, names, &mut arrays);
            entries.push(Entry {
                key: names.constant(Words::new(row).peek()),
                gates: gates.numbers(&row.heading),
                value,
            });
            if !has_more {
                break;
            }
        }
    }
    let [parameters, recipes, steps] =
        [arrays.parameters, arrays.recipes, arrays.steps].map(|it| it.items.join(",\n"));
    format!(
        "Functions {{ signatures: {}, parameters: &[{parameters}], recipes: &[{recipes}], steps: &[{steps}] }}",
        table::generate(entries)
    )
}

fn set(row: &Row) -> (String, String) {
    let (name, members) = row.text["set ".len()..].split_once('=').expect(&row.origin);
    let members: Vec<_> =
        members.split_whitespace().map(|word| patterns::scalar(word).expect(&row.origin)).collect();
    (name.trim().to_owned(), format!("Scalars::of(&[{}])", members.join(", ")))
}

/// The row's `Signature` when a call gives that many optional arguments, and whether it could give more.
fn signature(
    row: &Row,
    mut given: usize,
    sets: &Sets,
    names: &mut Names,
    arrays: &mut Arrays,
) -> (String, bool) {
    let mut words = Words::new(row);
    let mut scope = Scope { sets, variables: Vec::new(), names: Vec::new() };
    let (mut parameters, mut defaults, mut is_variadic) = (Vec::new(), Vec::new(), false);
    words.next();
    words.expect("(");
    while !words.eat(")") {
        if words.eat("...") {
            is_variadic = true;
            continue;
        }
        let passing = [("out", "Out"), ("ref", "Reference"), ("const", "Constant"), ("offset", "Offset")]
            .into_iter()
            .find(|(word, _)| words.eat(word));
        let pattern = scope.pattern(&mut words).unwrap_or_else(|| words.fail("expected a type"));
        let name = words.next();
        let default = words.eat("=").then(|| words.clone());
        while ![",", ")", ""].contains(&words.peek()) {
            words.next();
        }
        words.eat(",");
        match default {
            Some(value) if given == 0 => defaults.push((name, value)),
            _ => {
                given -= usize::from(default.is_some());
                parameters
                    .push(format!("(Passing::{}, {pattern})", passing.map_or("Value", |(_, name)| name)));
                scope.names.push(name);
            }
        }
    }
    let result = scope.pattern(&mut words).unwrap_or("Pattern::Void".to_owned());
    words.expect("=");

    let (count, has_more) = (scope.names.len(), !defaults.is_empty());
    let mut recipe = Recipe { words, scope: &mut scope, names, defaults, uses: Vec::new() };
    let steps = recipe.sequence();
    recipe.words.expect("");
    let is_special = steps[0].starts_with("Step::Special");
    let is_direct = is_special || (recipe.uses.iter().copied().eq(0..count) && steps[0] != "Step::Then");
    let indices = steps.into_iter().map(|step| arrays.steps.add(vec![step]).to_string()).collect();
    let (first_parameter, first_step) = (arrays.parameters.add(parameters), arrays.recipes.add(indices));
    assert!(scope.variables.len() <= 2, "{}: more than two sets", row.origin);
    let sets = [0, 1]
        .map(|index| scope.variables.get(index).map_or("Scalars::of(&[])", |name| &sets[name]))
        .join(", ");
    let code = format!(
        "Signature {{ first_parameter: {first_parameter}, parameter_count: {count}, is_variadic: {is_variadic}, \
         sets: [{sets}], result: {result}, first_step: {first_step}, is_direct: {is_direct} }}"
    );
    (code, has_more)
}
