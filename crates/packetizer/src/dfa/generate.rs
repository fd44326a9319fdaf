//! Builds the minimal automaton for a description of units: subset construction (Rabin and Scott), Moore's
//! minimisation, and a canonical numbering. LLVM's TableGen does the first step in `DFAPacketizerEmitter`.
//!
//! A minimal automaton is unique but for the names of its states. Here columns are sorted by name and
//! states are numbered breadth first, so the table depends only on which bundles are legal: not on
//! the order of the description, nor on anything about the machine that builds it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Dfa, REJECT};

/// The functional units of a machine, and what each kind of operation takes of them.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    /// An identifier, which in capitals names the machine's table.
    pub name: &'a str,
    /// The resources, each of which only one operation of a bundle can have. At most 64.
    pub units: &'a [&'a str],
    /// The kinds of operations. At most 256.
    pub classes: &'a [Needs<'a>],
}

/// What the operations of one class take.
#[derive(Clone, Copy, Debug)]
pub struct Needs<'a> {
    /// The name of the class.
    pub class: &'a str,
    /// It takes one unit out of each of these lists.
    pub one_of_each: &'a [&'a [&'a str]],
}

/// An automaton that owns its table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<'a> {
    pub(crate) classes: Vec<&'a str>,
    pub(crate) next: Vec<u16>,
}

impl Table<'_> {
    /// The automaton.
    pub fn dfa(&self) -> Dfa<'_> {
        Dfa::new(&self.classes, &self.next)
    }
}

/// A set of units, a bit for each.
type Units = u64;

/// For each state and class, the next state. The first state is the empty bundle.
type Rows = Vec<Vec<Option<usize>>>;

/// The automaton of `description`, or what is wrong with that.
pub fn generate<'a>(description: &Description<'a>) -> Result<Table<'a>, String> {
    let mut classes = description.classes.to_vec();
    classes.sort_by_key(|needs| needs.class.to_ascii_lowercase());
    if description.units.len() > Units::BITS as usize || !(1..=256).contains(&classes.len()) {
        return Err("a machine has at most 64 units, and from 1 to 256 classes".into());
    }
    if let Some(same) = classes.windows(2).find(|pair| pair[0].class.eq_ignore_ascii_case(pair[1].class)) {
        return Err(format!("two classes are called `{}`", same[0].class));
    }
    let ways = classes.iter().map(|needs| ways_to_issue(description.units, needs));
    let rows = subsets(&ways.collect::<Result<Vec<_>, _>>()?)?;
    let next = renumber(&rows, &equivalent_states(&rows));
    Ok(Table { classes: classes.iter().map(|needs| needs.class).collect(), next })
}

/// Every set of units that would do for one operation.
fn ways_to_issue(units: &[&str], needs: &Needs) -> Result<BTreeSet<Units>, String> {
    let bit = |name: &&str| match units.iter().position(|unit| unit == name) {
        Some(index) => Ok(1 << index),
        None => Err(format!("the class `{}` needs `{name}`, which is not a unit", needs.class)),
    };
    let mut ways = BTreeSet::from([0]);
    for choices in needs.one_of_each {
        ways = combine(&ways, &choices.iter().map(bit).collect::<Result<_, _>>()?);
    }
    if ways.is_empty() { Err(format!("the class `{}` fits no bundle", needs.class)) } else { Ok(ways) }
}

/// The union of each pair that has no unit in common.
fn combine(taken: &BTreeSet<Units>, wanted: &BTreeSet<Units>) -> BTreeSet<Units> {
    let mut unions = BTreeSet::new();
    for taken in taken {
        for wanted in wanted {
            if taken & wanted == 0 {
                unions.insert(taken | wanted);
            }
        }
    }
    unions
}

/// Subset construction. A state is the set of all sets of units that the bundle may be using.
fn subsets(classes: &[BTreeSet<Units>]) -> Result<Rows, String> {
    let mut states = vec![BTreeSet::from([0])];
    let mut numbers = BTreeMap::from([(states[0].clone(), 0)]);
    let mut rows = Rows::new();
    while let Some(state) = states.get(rows.len()).cloned() {
        let mut row = Vec::new();
        for ways in classes {
            let next = combine(&state, ways);
            if next.is_empty() {
                row.push(None);
                continue;
            }
            if !numbers.contains_key(&next) {
                numbers.insert(next.clone(), states.len());
                states.push(next.clone());
            }
            row.push(Some(numbers[&next]));
        }
        rows.push(row);
        if states.len() > usize::from(REJECT) {
            return Err(format!("the automaton has more than {REJECT} states"));
        }
    }
    Ok(rows)
}

/// Moore's partition refinement: gives states one number if the same operations can follow them. All start in one
/// group, and a group splits while some class takes its members to different groups.
fn equivalent_states(rows: &Rows) -> Vec<usize> {
    let mut groups = vec![0; rows.len()];
    let mut count = 1;
    loop {
        let mut numbers = BTreeMap::new();
        let mut refined = Vec::new();
        for (row, &group) in rows.iter().zip(&groups) {
            let followers: Vec<_> = row.iter().map(|next| next.map(|next| groups[next])).collect();
            let unused = numbers.len();
            refined.push(*numbers.entry((group, followers)).or_insert(unused));
        }
        groups = refined;
        if numbers.len() == count {
            return groups;
        }
        count = numbers.len();
    }
}

/// The dense table of the groups, numbered as a breadth-first walk from the empty bundle meets them.
fn renumber(rows: &Rows, groups: &[usize]) -> Vec<u16> {
    let mut numbers = vec![None; rows.len()];
    numbers[groups[0]] = Some(0);
    let mut met = vec![0];
    let mut done = 0;
    let mut table = Vec::new();
    while let Some(&state) = met.get(done) {
        let mut number = |next: usize| {
            *numbers[groups[next]].get_or_insert_with(|| {
                met.push(next);
                (met.len() - 1) as u16
            })
        };
        table.extend(rows[state].iter().map(|next| next.map_or(REJECT, &mut number)));
        done += 1;
    }
    table
}
