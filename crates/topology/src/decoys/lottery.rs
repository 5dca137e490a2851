//! Finds whose ticket a draw is, among shares too large for any machine number.

use num_bigint::BigUint;

/// A part of the total that is far more than rounding can move a sum of a thousand shares.
const TOO_CLOSE: f64 = 1e-9;

/// Each entrant holds the next `tickets × times` of the `total`. Exact: floating point decides only
/// where the ticket is clear of both ends of a share.
pub(crate) fn winner<'a, T>(
    mut ticket: BigUint,
    total: &BigUint,
    mut entrants: impl Iterator<Item = (T, &'a BigUint, u64)> + Clone,
) -> Option<T> {
    let scale = total.bits() as i32;
    let mut left = scaled(&ticket, scale);
    for (entrant, tickets, times) in entrants.clone() {
        let after = left - scaled(tickets, scale) * times as f64;
        if after < TOO_CLOSE {
            if after < -TOO_CLOSE && left >= TOO_CLOSE {
                return Some(entrant);
            }
            break;
        }
        left = after;
    }
    entrants.find_map(|(entrant, tickets, times)| {
        let share = tickets * times;
        if ticket < share {
            return Some(entrant);
        }
        ticket -= share;
        None
    })
}

/// `number / 2^scale`, from its three highest digits.
fn scaled(number: &BigUint, scale: i32) -> f64 {
    let digits = number.iter_u32_digits();
    let dropped = digits.len().saturating_sub(3) as i32;
    let top = digits.rev().take(3).fold(0.0, |sum, digit| sum * 4_294_967_296.0 + f64::from(digit));
    libm::scalbn(top, 32 * dropped - scale)
}

#[cfg(test)]
#[test]
fn tickets_at_both_ends_and_the_middle_of_each_share_find_it() {
    let power = |exponent| BigUint::from(3u8).pow(exponent);
    let shares = [(power(900), 7), (power(0), 1), (power(901), 1), (power(880), u64::MAX)];
    let total = shares.iter().map(|(tickets, times)| tickets * *times).sum();
    let entrants = || shares.iter().enumerate().map(|(at, (tickets, times))| (at, tickets, *times));
    let mut first = BigUint::ZERO;
    for (at, tickets, times) in entrants() {
        let share = tickets * times;
        for ticket in [first.clone(), &first + &share / 2u8, &first + &share - 1u8] {
            assert_eq!(winner(ticket, &total, entrants()), Some(at));
        }
        first += share;
    }
}
