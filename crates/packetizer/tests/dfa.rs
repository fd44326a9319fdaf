//! Each machine's table is right, is the same however it is described, and stays as it is.

use wavelift_packetizer::dfa::{Description, Dfa, Needs, State, generate};
use wavelift_packetizer::{machines, tables};

fn machines() -> impl Iterator<Item = (&'static Description<'static>, Dfa<'static>)> {
    machines::ALL.iter().zip(tables::ALL.iter().copied())
}

/// Whether each list can have a unit of its own, by trying every way.
fn can_issue<'a>(lists: &[&[&'a str]], taken: &mut Vec<&'a str>) -> bool {
    let Some((choices, rest)) = lists.split_first() else { return true };
    choices.iter().any(|unit| {
        if taken.contains(unit) {
            return false;
        }
        taken.push(unit);
        let fits = can_issue(rest, taken);
        taken.pop();
        fits
    })
}

/// Tries every operation after `bundle`, and so on after each that fits. Counts the legal bundles.
fn explore<'a>(machine: &Description<'a>, dfa: Dfa, state: State, bundle: &mut Vec<Needs<'a>>) -> usize {
    let mut legal = 1;
    for &needs in machine.classes {
        bundle.push(needs);
        let lists: Vec<_> = bundle.iter().flat_map(|needs| needs.one_of_each).copied().collect();
        let next = dfa.step(state, dfa.class(needs.class));
        assert_eq!(next.is_some(), can_issue(&lists, &mut Vec::new()), "on {}: {bundle:?}", machine.name);
        legal += next.map_or(0, |next| explore(machine, dfa, next, bundle));
        bundle.pop();
    }
    assert_eq!(dfa.is_full(state), legal == 1);
    legal
}

#[test]
fn the_automaton_accepts_exactly_what_brute_force_accepts() {
    for (machine, dfa) in machines() {
        assert!(explore(machine, dfa, State::EMPTY, &mut Vec::new()) > machine.classes.len());
    }
}

fn shuffled<T: Copy>(items: &[T], seed: &mut u64) -> Vec<T> {
    let mut items = items.to_vec();
    for end in (1..items.len()).rev() {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        items.swap(end, (*seed >> 33) as usize % (end + 1));
    }
    items
}

#[test]
fn the_order_of_a_description_does_not_change_a_byte() {
    let seed = &mut 1;
    for (machine, dfa) in machines().flat_map(|machine| [machine; 20]) {
        let mut shuffle = |needs: &Needs<'static>| {
            let lists = shuffled(needs.one_of_each, seed).into_iter();
            let lists: Vec<&[&str]> = lists.map(|choices| &*shuffled(choices, seed).leak()).collect();
            Needs { class: needs.class, one_of_each: lists.leak() }
        };
        let classes: Vec<_> = machine.classes.iter().map(&mut shuffle).collect();
        let units = &shuffled(machine.units, seed);
        let classes = &shuffled(&classes, seed);
        let table = generate(&Description { name: machine.name, units, classes }).unwrap();
        assert_eq!(table.dfa().bytes(), dfa.bytes(), "on {}", machine.name);
    }
}

#[test]
fn each_table_has_its_hash() {
    let pinned = [
        ("cypress", 174, 0x1625_44c5_106c_14cf),
        ("cayman", 33, 0xc582_07ee_7a40_e1ba),
        ("vopd", 6, 0xa26f_2f9e_108a_af03),
    ];
    let found: Vec<_> =
        machines().map(|(machine, dfa)| (machine.name, dfa.state_count(), dfa.hash())).collect();
    assert_eq!(found, pinned, "{found:x?}");
}

#[test]
fn states_that_allow_the_same_are_one() {
    // Once `main` is taken, it makes no difference whether `spare` is.
    let classes = &[
        Needs { class: "b", one_of_each: &[&["main"], &["spare"]] },
        Needs { class: "c", one_of_each: &[&["main"]] },
    ];
    let table = generate(&Description { name: "toy", units: &["main", "spare"], classes }).unwrap();
    assert_eq!(table.dfa().to_string(), "state  b  c\n    0  1  1\n    1  .  .\n");
    assert!(table.dfa().graphviz().contains("0 -> 1 [label=\"b\\nc\"]"));
}

#[test]
fn a_faulty_description_is_refused() {
    let fault = |classes| generate(&Description { name: "toy", units: &["a"], classes }).unwrap_err();
    assert!(fault(&[Needs { class: "op", one_of_each: &[&["b"]] }]).contains("`b`, which is not a unit"));
    assert!(fault(&[Needs { class: "op", one_of_each: &[&["a"], &["a"]] }]).contains("fits no bundle"));
    assert!(fault(&[Needs { class: "op", one_of_each: &[&["a"]] }; 2]).contains("two classes"));
}
