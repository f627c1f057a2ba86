//! Finds whether a sentence denies a relation between two mentions, from cue words and their scopes, in the manner of
//! NegEx (Chapman et al., 2001). The text near the pair becomes a list of word classes, and each cue is tried on it.

use std::ops::Range;
use std::sync::LazyLock;

use Class::*;

use crate::graph::{SentenceView, StoredMention};

/// How many bytes are read before and after the pair. Mentions over twice as far apart are never denied.
const REACH: usize = 200;

/// The classes that may be a clause's verb.
const VERBS: &[Class] = &[Verb, Participle, Auxiliary, Finding];

/// The part that a word plays. `End` is one of the pair. A `Verb` has an English verb's ending, a `Participle` is such
/// a word before a preposition, and a `Suffix` hangs on a mention by a hyphen. [`WORDS`] shows the rest.
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum Class {
    Not, Nicht, No, BareNo, Lack, Without, Except, Free, Pseudo, Finding, Portuguese, End, Mention, Word, Verb,
    Participle, Suffix, Auxiliary, Preposition, Between, And, Or, Comma, That, Which, Until, But, Stop, Open, Close,
}

/// The words and phrases of each class. A star stands for any ending, and an underscore for a space.
#[rustfmt::skip]
const WORDS: &[(Class, &str)] = &[
    // These deny a predicate, and a that-clause which it reports.
    (Not, "not not,_however, never cannot no_longer fail_to fails_to failed_to failing_to failure_to unable inability \
           unlikely hardly unaffected unchanged unaltered unmodified uninfluenced unrelated unassociated uncorrelated \
           unconnected unresponsive ineffective inactive_against inactive_at insensitive independent_of \
           independently_of refused_to declined_to deny denies denied denying refut* disprov* rule_out rules_out \
           ruled_out be_ruled_out untrue is_false was_false"),
    // These deny a noun phrase, and the clause whose subject it is. A `Lack` does so only beside a `Finding`.
    (BareNo, "no"), (No, "neither nor none nobody nothing negligible failure_of inability_of"),
    (Lack, "lack* absence little insignificant insufficient"),
    // These deny only the next phrase or, for `Free`, the mention before.
    (Without, "without devoid_of"), (Except, "unlike except rather_than instead_of"),
    (Free, "-independent -insensitive"),
    // These cancel a cue just before them.
    (Pseudo, "only just merely simply solely exclusively alone doubt* surpris* wonder exclud* least less fewer \
              inferior far always fully completely entirely limited_to restricted_to matter forg*"),
    // These speak of a relation or a claim without saying which.
    (Finding, "evidence evidence_suggesting evidence_indicating proof prove* confirm* support* show* find* found \
               observ* detect* seen see saw demonstrat* establish* reveal* indicat* suggest* identif* report* true \
               claim* hypothes* believe* think appear* seem* significant effect effects efficacy influence impact \
               affinity associat* correlat* relation* related link* connect* interact* differen* sign signs rumo*"),
    (Auxiliary, "is are was were has have had do does did can could may might will would"),
    (Preposition, "of in on at by to for from with after against among during as into"),
    (Which, "which who whom whose where when whether if because since unless before despite thereby thus"),
    (But, "but whereas while whilst however although though suggesting_that indicating_that"),
    (Between, "between"), (And, "and"), (Or, "or /"), (That, "that"), (Until, "until"),
    (Comma, "， 、"), (Stop, "; : ? ! 。 ； — --"), (Open, "( [ （"), (Close, ") ] ）"),
    (Word, "no. no_. or_not or_without and_without a_little faux_pas mr. mrs. ms. dr. st. vs. e.g. i.e. u.s."),
    // Other languages. A `Nicht` may also follow the object, and in Portuguese "no" means "in the".
    (Nicht, "nicht nie niemals niet nooit"), (Portuguese, "é foi em um uma ao pelo pela"),
    (Not, "pas jamais nunca jamás não nenhum* non_è non_ha non_sono non_hanno не Не 不 没 沒 未 无 無"),
    (No, "kein* weder geen aucun* ningún ninguna nessun* нет Нет ни Ни"),
    (Pseudo, "nur alleen seulement solo sólo só apenas только 仅 僅 但 同 断 少 良 来 论"),
    (But, "aber sondern maar mais pero sino mas но а 而"),
];

/// Tells whether a sentence denies a relation between its two ends.
pub(crate) fn is_denial(sentence: SentenceView) -> bool {
    let ends = sentence.spans();
    let near = sentence.stored_from(ends[0].start.min(ends[1].start).saturating_sub(2 * REACH));
    denies(sentence.text(), ends, near.iter().map(StoredMention::span))
}

/// Tells whether `text` denies a relation between the mentions at the byte ranges `ends`, given in either order.
///
/// `mentions` has the byte ranges of all the sentence's mentions, sorted by start. A word within one is never a cue.
fn denies(text: &str, ends: [Range<usize>; 2], mentions: impl Iterator<Item = Range<usize>>) -> bool {
    let words = classes(text, ends, mentions).filter(|words| words.iter().any(|&word| is_cue(word)));
    let Some(mut words) = words else { return false };
    refine(&mut words);
    let mut ends = (0..words.len()).filter(|&at| words[at] == End);
    let (Some(a), Some(b)) = (ends.next(), ends.next()) else { return false };
    // A phrase such as "X-induced Y" takes its relation for granted, whatever is denied around it.
    let granted = words[a + 1] == Suffix && b - a <= 4 && !words[a..b].iter().any(|&word| is_cue(word));
    !granted && (0..words.len()).any(|cue| is_cue(words[cue]) && cue_denies(&words, cue, a, b))
}

fn is_cue(word: Class) -> bool {
    matches!(word, Not | Nicht | No | BareNo | Lack | Without | Except | Free)
}

/// Tells whether the cue at `cue` denies the pair at `a` and `b`, where `a` is the earlier.
fn cue_denies(words: &[Class], cue: usize, a: usize, b: usize) -> bool {
    let has = |span: Range<usize>, any: &[Class]| words[span].iter().any(|word| any.contains(word));
    let opening = words[..cue].iter().rposition(|word| matches!(word, Comma | That | Which | But | Stop | Open));
    let (start, end) = (opening.map_or(0, |at| at + 1), scope_end(words, cue));
    let within = |at: usize| cue < at && at < end;
    let reports = has(cue + 1..end.min(cue + 4), &[Finding]);
    match words[cue] {
        _ if words.get(end) == Some(&Until) => false,
        Free => cue == a + 1 || cue == b + 1,
        Except if within(a) => !within(b) && has(a..b, VERBS) && !has(a..b, &[But, Stop]),
        Except => within(b) && !has(a..b, &[Stop]),
        // "X did not affect Y", unless the cue's clause has a subject of its own.
        _ if a < cue && cue < b => {
            let clause = words[a..cue].iter().rposition(|word| matches!(word, But | Stop));
            let claim = words.get(end) == Some(&That) && (end == cue + 1 || words[end - 1] == Finding);
            (within(b) || claim && !has(end..b, &[Mention, Comma, But, Stop]))
                && !clause.is_some_and(|at| has(a + at..cue, &[Mention]))
        }
        Without => false,
        // "There is no evidence that X affects Y".
        class if end < a && words[end] == That => {
            let reports = reports || end == cue + 1 || class == No && words[end - 1] == Finding;
            reports && !has(end + 1..b, &[But, Stop, That])
        }
        // "No link between X and Y", "neither X nor Z affects Y" and "we did not find an effect of X on Y".
        class if cue < a => {
            let subject = a == cue + 1 || class == No && !has(start..a, &[Verb]);
            within(b) && !has(start..cue, &[Mention]) && (subject || reports || has(cue..a, &[Between]))
        }
        Nicht if cue == b + 1 => !has(a..b, &[Comma, But, Stop]),
        // "The claim that X affects Y was not confirmed".
        Not if start <= a && words[..start].ends_with(&[Finding, That]) && has(a..b, VERBS) => {
            end == cue + 1 || reports && words[cue - 1] == Auxiliary && !has(b..cue, &[And, Mention])
        }
        // The cue follows both mentions, so it is about them only if it has no object of its own.
        class => {
            let bare = end - cue <= 4 && !has(cue..end, &[Mention, Preposition]) && words.get(end) != Some(&That);
            let joined = has(a..b, &[And]) && !has(a..b, &[Verb, Auxiliary]);
            let elliptic = has(a..b, &[But, Stop]) && (end == cue + 1 || class == No);
            let between = joined && has(a.saturating_sub(3)..a, &[Between]) && reports;
            let subject = start <= a && (joined || reports && class == Not && !has(a..b, &[Auxiliary]));
            // "After X, Y was unchanged".
            let fronted = a < start && words[start - 1] == Comma && has(0..a, &[Preposition]) && !has(a..b, VERBS);
            let denied = between || bare && (elliptic || subject || fronted && words[end - 1] != Word);
            denied && start <= b && cue - b <= 5 && !has(b..cue, &[And])
        }
    }
}

/// Finds the position of the first word past the scope of the cue at `cue`.
fn scope_end(words: &[Class], cue: usize) -> usize {
    let phrase = matches!(words[cue], Except | Without);
    // The sentence's main verb ends a relative clause.
    let relative = words[cue.saturating_sub(2)..cue].iter().any(|word| matches!(word, That | Which));
    let ends_scope = |at: usize| {
        let rest = &words[at + 1..];
        let item = rest.iter().take_while(|word| matches!(word, End | Mention | Word | Suffix)).count();
        match words[at] {
            That | Which | Until | But | Stop | Close => true,
            // A comma within a list is followed by a conjunction, or by a short item and more of the list.
            Comma => item > 3 || !matches!(rest.get(item), Some(Comma | And | Or)),
            And if words[cue..at].contains(&Between) => false,
            And if item == 0 => rest.first().is_some_and(|word| VERBS.contains(word)),
            And => words[cue] != No && matches!(rest.get(item), Some(Verb | Auxiliary)),
            Auxiliary => words[cue] != No && at > cue + 1,
            Verb => phrase && at > cue + 1 || relative && at > cue + 2,
            Word | Participle | Finding => phrase && matches!(words[at - 1], End | Mention),
            _ => false,
        }
    };
    (cue + 1..words.len()).find(|&at| ends_scope(at)).unwrap_or(words.len())
}

/// Settles the classes that depend on the neighbouring words.
fn refine(words: &mut [Class]) {
    let portuguese = words.contains(&Portuguese);
    for at in 0..words.len() {
        let near = |offset| words.get(at.wrapping_add_signed(offset)).copied().unwrap_or(Stop);
        let (last, next, second) = (near(-1), near(1), near(2));
        words[at] = match words[at] {
            word if is_cue(word) && (next == Pseudo || second == Pseudo && matches!(next, Word | Auxiliary)) => Word,
            // Two cues in a row cancel each other, as in "did not deny".
            Not if matches!(next, Not | Without) => {
                words[at + 1] = Word;
                Word
            }
            Not if matches!(last, But | Comma | And | Open) && !VERBS.contains(&next) => Except,
            Lack if [last, next, second, near(3)].contains(&Finding) => No,
            BareNo if portuguese || last == Word && next == End => Word,
            BareNo if last == Preposition && next != Finding => Without,
            BareNo => No,
            Verb if last == Preposition => Word,
            Verb if next == Preposition => Participle,
            Lack | Portuguese => Word,
            word => word,
        };
    }
}

/// Lists the classes of the words near the pair, leaving out brackets that hold neither end.
fn classes(text: &str, ends: [Range<usize>; 2], mentions: impl Iterator<Item = Range<usize>>) -> Option<Vec<Class>> {
    let [a, b] = if ends[0].start <= ends[1].start { ends } else { [ends[1].clone(), ends[0].clone()] };
    text.get(a.end..b.start).filter(|gap| gap.len() <= 2 * REACH && !a.is_empty() && !b.is_empty())?;
    let mut at = text.floor_char_boundary(a.start.saturating_sub(REACH));
    let text = &text[..text.floor_char_boundary(b.end.saturating_add(REACH / 2))];
    let (mut mentions, mut words) = (mentions.peekable(), Vec::with_capacity(96));
    let mut open = None;
    for (limit, resume) in [(a.start, a.end), (b.start, b.end), (text.len(), text.len())] {
        while at < limit {
            if let Some(mention) = mentions.next_if(|mention| mention.start <= at) {
                words.extend((mention.end > at).then_some(Mention));
                at = at.max(mention.end);
                continue;
            }
            let until = mentions.peek().map_or(limit, |mention| mention.start.min(limit));
            let mut rest = text.get(at..until)?.trim_start();
            while !rest.is_empty() {
                let (class, length) = first_word(rest);
                match (class, open) {
                    (Close, Some(start)) => words.truncate(start),
                    _ => words.push(class),
                }
                open = if class == Open { Some(words.len() - 1) } else { open.filter(|_| class != Close) };
                rest = rest[length..].trim_start();
            }
            at = until;
        }
        words.push(End);
        (at, open) = (at.max(resume), None);
    }
    words.pop();
    Some(words)
}

/// Gives the class and the length in bytes of the word, phrase or sign with which `text` starts.
fn first_word(text: &str) -> (Class, usize) {
    /// The entries of [`WORDS`] by [`bucket`], the longest first, each with whether it takes any ending.
    static INDEX: LazyLock<Vec<Vec<(String, bool, Class)>>> = LazyLock::new(|| {
        let mut index = vec![Vec::new(); 1024];
        for (class, entry) in WORDS.iter().flat_map(|row| row.1.split(' ').map(|entry| (row.0, entry))) {
            let phrase = entry.trim_end_matches('*').replace('_', " ");
            index[bucket(&phrase[..word_length(&phrase)])].push((phrase, entry.ends_with('*'), class));
        }
        index.iter_mut().for_each(|entries| entries.sort_by_key(|entry| usize::MAX - entry.0.len()));
        index
    });
    let word = &text[..word_length(text)];
    // Short words in capitals are abbreviations, such as NO, OR and PAS.
    if matches!(word.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z'] | [b'A'..=b'Z', b'A'..=b'Z', _]) && word != "NOT" {
        return (Word, word.len());
    }
    for (phrase, stem, class) in &INDEX[bucket(word)] {
        if text.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase)) {
            let last = phrase.rfind(' ').map_or(0, |space| space + 1);
            let length = last + word_length(&text[last..]);
            if *stem || length <= phrase.len() {
                return (*class, length.max(phrase.len()));
            }
        }
    }
    let class = match word.as_bytes() {
        [.., b'n', b'\'', b't'] | [.., b'n', 0xe2, 0x80, 0x99, b't'] => Not,
        [b'-', _, ..] => Suffix,
        [b','] if !text[1..].starts_with(char::is_numeric) => Comma,
        [b'.'] if text.len() == 1 || text.starts_with(". ") && !text[2..].starts_with(char::is_lowercase) => Stop,
        [_, _, .., b'e', b'd'] | [_, _, .., b'b'..=b'h' | b'k'..=b'r' | b't', b's'] => Verb,
        _ => Word,
    };
    (class, word.len())
}

/// Hashes the first three bytes of a word, whatever their case.
fn bucket(word: &str) -> usize {
    word.bytes().take(3).fold(0, |hash, byte| hash * 37 + usize::from(byte | 32)) % 1024
}

/// Gives the length in bytes of the first word. A sign or a Chinese character is a word by itself.
fn word_length(text: &str) -> usize {
    let joins = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '\'' | '’' | 'À'..='ӿ');
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let length = text[ascii..].find(|c| !joins(c)).map_or(text.len(), |more| ascii + more);
    text.ceil_char_boundary(length.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Braces mark the pair, and square brackets mark other mentions.
    const DENIED: &[&str] = &[
        "{X} did not affect {Y}.",
        "{X} doesn't bind {Y}.",
        "{X} doesn’t bind {Y}.",
        "{X} does NOT bind {Y}.",
        "{X} never caused {Y} in dogs.",
        "{X} had little or no effect on {Y}.",
        "{X} had no significant effect on the levels of [Z], [W] or {Y}.",
        "{X} failed to lower {Y}.",
        "{X} was unable to block {Y}.",
        "{X} was ineffective against {Y}.",
        "{Y} was unaffected by {X}.",
        "{Y} remained unchanged after {X}.",
        "{Y} was not affected by {X}.",
        "{X} acts independently of {Y}.",
        "{X} kills cells by a {Y}-independent route.",
        "{X} lowered [Z] without changing {Y}.",
        "{X} neither raised nor lowered {Y}.",
        "Neither {X} nor [Z] altered {Y}.",
        "Neither [Z] nor {X} altered {Y}.",
        "[Z], but not {X}, inhibits {Y}.",
        "{X} inhibited [Z] but not {Y}.",
        "{X} inhibited [Z] but did not affect {Y}.",
        "{X} did not affect {Y} but inhibited [Z].",
        "Unlike {X}, [Z] blocks {Y}.",
        "[Z] blocked {Y}, whereas {X} did not.",
        "[Z] blocked {Y}, while {X} had no effect.",
        "There is no evidence in the records that {X} cures {Y}.",
        "We were unable to confirm the old report that {X} cures {Y}.",
        "It is not true that {X} owns {Y}.",
        "The ministry denied that {X} had bought {Y}.",
        "No association between {X} and {Y} was found.",
        "No link was seen between {X} use and the risk of {Y}.",
        "We found no effect of {X} on {Y}.",
        "We did not observe any effect of {X} on {Y}.",
        "Lack of effect of {X} on {Y}.",
        "The absence of an effect of {X} on {Y} surprised us.",
        "No patient treated with {X} developed {Y}.",
        "{X} and {Y} were not related.",
        "{X} and {Y} never married.",
        "The association between {X} and {Y} was not significant in women.",
        "An effect of {X} on {Y} could not be confirmed.",
        "{X} was not born in {Y}.",
        "{X}, who never married {Y}, died in 1950.",
        "{X} is no longer a member of {Y}.",
        "{X} denied working for {Y}.",
        "{X} (5 mg, n = 8) did not, however, change {Y}.",
        "{X} hemmt {Y} nicht.",
        "{X} hat keinen Einfluss auf {Y}.",
        "{X} remt {Y} niet.",
        "{X} n'inhibe pas {Y}.",
        "{X} no inhibe {Y}.",
        "{X} não inibe {Y}.",
        "{X} non è nato a {Y}.",
        "{X} не подавляет {Y}.",
        "{X}不抑制{Y}。",
        "Treatment with {X} did not significantly change serum {Y} concentrations.",
        "{X} produced no detectable change in {Y}.",
        "{Y} expression was not influenced by prior exposure to {X}.",
        "There was no difference in {Y} between the {X} and placebo groups.",
        "None of the trials showed that {X} prevents {Y}.",
        "Our data do not support a role for {X} in {Y}.",
        "{X} does not appear to cause {Y}.",
        "{X} lacks affinity for {Y}.",
        "{X} is devoid of activity at {Y}.",
        "{X} was no better than placebo for {Y}.",
        "{X} showed no clear benefit in {Y}.",
        "The hypothesis that {X} causes {Y} was not supported.",
        "The claim that {X} owns {Y} is false.",
        "{X} has never been to {Y}.",
        "{X} never played for {Y}, despite the rumours.",
        "{X} was born in [Paris], not {Y}.",
        "Contrary to popular belief, {X} did not found {Y}.",
        "{X} never married Mr. {Y}.",
        "{X} isn't affiliated with {Y}.",
        "{X} has no ties to {Y}.",
        "Police found no sign that {X} had met {Y}.",
        "{X} denied reports that it would acquire {Y}.",
        "A spokesman denied rumours that {X} was buying {Y}.",
        "{X} and {Y} do not interact.",
        "No increase in {Y} was seen after {X}.",
        "{Y} did not occur in any patient given {X}.",
        "{X} inhibited neither [Z] nor {Y}.",
        "The failure of {X} to suppress {Y} was unexpected.",
        "It could not be shown that {X} lowers {Y}.",
        "Nothing in the file suggests that {X} worked for {Y}.",
        "After {X} treatment, {Y} levels were unchanged.",
        "In rats given {X}, {Y} was not detected.",
        "{X} had no effect on {Y}, whereas [Z] raised it.",
        "{X} at 10,000 units did not lower 1,25-{Y}.",
        "{X} was not associated with an increased risk of {Y}.",
        "{X} use was unrelated to {Y}.",
        "There is insufficient evidence that {X} helps {Y}.",
        "{X} exerted no influence upon {Y} secretion.",
        "We saw no correlation of {X} with {Y}.",
        "{Y} could not be induced by {X}.",
        "{X} wasn't able to reverse {Y}.",
        "{X} neither binds to nor activates {Y}.",
        "The study did not establish that {X} is responsible for {Y}.",
        "{X} did not raise or lower {Y}.",
        "{Y} was resistant to [Z] and did not respond to {X}.",
        "{X} is not a citizen of {Y}.",
        "{X} has not lived in {Y}.",
        "It is false that {X} wrote {Y}.",
        "Investigators ruled out {X} as the cause of {Y}.",
        "{X} blocked [Z] and [W], but had no effect on {Y}.",
        "Neither [Z] nor {Y} was affected by {X}.",
        "{X} and {Y} were uncorrelated.",
        "There were no cases of {Y} among patients on {X}.",
        "{X} was without effect on {Y}.",
    ];

    const NOT_DENIED: &[&str] = &[
        "{X}, but not [Z], inhibits {Y}.",
        "{X} but not [Z] inhibits {Y}.",
        "{X} but not placebo reduced {Y}.",
        "{X} inhibited {Y} but not [Z].",
        "{X} did not affect [Z] but inhibited {Y}.",
        "{X} did not affect [Z] and inhibited {Y}.",
        "Unlike [Z], {X} blocks {Y}.",
        "{X} blocked {Y}, whereas [Z] did not.",
        "We were able to confirm the old report that {X} cures {Y}.",
        "The ministry did not deny that {X} had bought {Y}.",
        "{X} not only binds but also activates {Y}.",
        "Not only does {X} bind {Y}, it degrades it.",
        "There is no doubt that {X} causes {Y}.",
        "It is not surprising that {X} causes {Y}.",
        "We cannot rule out that {X} causes {Y}.",
        "{X}, with or without [Z], relieved {Y}.",
        "Lack of {X} causes {Y}.",
        "In the absence of [Z], {X} activates {Y}.",
        "{X} releases [NO] and relaxes {Y}.",
        "{X} raises NO levels in {Y}.",
        "{X} shrinks [not otherwise specified] {Y}.",
        "{X}, which does not bind [Z], inhibits {Y}.",
        "{X} (not shown) inhibits {Y}.",
        "{X} inhibits {Y} (data not shown).",
        "[Z] did not prevent {X}-induced {Y}.",
        "[Z] had no effect on the activation of {Y} by {X}.",
        "The activation of {Y} by {X} was not blocked by [Z].",
        "{X} caused {Y} in patients who did not respond.",
        "{X} relieved {Y} with no side effects.",
        "[Z] was not toxic; {X} caused {Y}.",
        "Although [Z] did not work, {X} relieved {Y}.",
        "{X} was not toxic, and it relieved {Y}.",
        "Patients who did not respond to {X} developed {Y}.",
        "{X} is the No. 1 seller in {Y}.",
        "{X} is a not-for-profit group in {Y}.",
        "{X} did not move to {Y} until 1990.",
        "{X} was born not far from {Y}.",
        "He did not visit {X}, the capital of {Y}.",
        "{X} prevented heart failure in {Y}.",
        "{X} hemmt nicht nur {Y}.",
        "{X} nasceu no {Y}.",
        "{X}不仅抑制{Y}。",
        "{X} was born in {Y}, not [Paris].",
        "{X} at doses that did not affect [Z] reduced {Y}.",
        "{X}, a drug with no sedative action, relieved {Y}.",
        "{X} caused {Y}, which was not reversed by [Z].",
        "{X} caused {Y} that did not resolve.",
        "[Z] had no effect, but {X} lowered {Y}.",
        "[Z] had no effect on growth suggesting that {X} activates {Y}.",
        "{X} inhibits {Y} without affecting [Z].",
        "Not surprisingly, {X} inhibited {Y}.",
        "{X} but not [Z] showed affinity for {Y}.",
        "{X} but not [Z] binds to {Y}.",
        "{X}, who had no children, died in {Y}.",
        "{X} never finished school and moved to {Y}.",
        "{X}, not [Z], founded {Y}.",
        "No one was hurt when {X} bought {Y}.",
        "Having no money, {X} left for {Y}.",
        "{X} won no fewer than six titles with {Y}.",
        "It was not until 1990 that {X} joined {Y}.",
        "{X} failed his exams and later joined {Y}.",
        "The mechanism by which {X} causes {Y} is not known.",
        "In patients without [Z], {X} reduced {Y}.",
        "{X} reduced {Y} whether or not [Z] was present.",
        "{X} is a non-selective blocker of {Y}.",
        "No other drug lowers {Y} as well as {X}.",
        "{X} increased {Y} and did not change [Z].",
        "We found that {X} increased {Y} and had no effect.",
        "[Z] blocked it, but not {X}, a selective {Y} inhibitor.",
        "Patients with no history of stroke received {X} for {Y}.",
        "{X} strongly inhibited {Y}, although not in all cells.",
        "{X}, unlike [Z], is a potent agonist of {Y}.",
        "{X} reduced {Y}, and no adverse events occurred.",
        "Although not approved, {X} is used for {Y}.",
        "{X} not only prevented [Z] but also reversed {Y}.",
        "{X}, which has never been sold abroad, is based in {Y}.",
        "{X}, no relation, is mayor of {Y}.",
        "{X} lowered {Y} in a dose-independent manner.",
        "Mice lacking [Z] developed {Y} after {X}.",
        "{X} did not kill the cells; instead it activated {Y}.",
        "[Z] failed to block the rise in {Y} caused by {X}.",
        "{X} is well tolerated, has no known interactions and treats {Y}.",
        "Nobody doubts that {X} founded {Y}.",
        "{X} could not attend because he was governing {Y}.",
        "{X} causes {Y}, but the reason is not clear.",
        "Not long after, {X} married {Y}.",
        "{X}-induced {Y} was not observed in knockout mice.",
        "No fewer than ten studies show that {X} causes {Y}.",
        "{X} inhibits {Y} but is not selective.",
        "With no warning, {X} sued {Y}.",
    ];

    /// Reads a marked sentence, and checks that the order of the pair makes no difference.
    fn read(marked: &str) -> bool {
        let (mut text, mut start, mut ends, mut mentions) = (String::new(), 0, Vec::new(), Vec::new());
        for c in marked.chars() {
            match c {
                '{' | '[' => start = text.len(),
                '}' | ']' => mentions.push(start..text.len()),
                _ => text.push(c),
            }
            ends.extend((c == '}').then_some(start..text.len()));
        }
        let answer = |a: usize, b: usize| denies(&text, [ends[a].clone(), ends[b].clone()], mentions.iter().cloned());
        assert_eq!(answer(0, 1), answer(1, 0), "{marked}");
        answer(0, 1)
    }

    #[test]
    fn denials_are_found() {
        let missed: Vec<_> = DENIED.iter().filter(|marked| !read(marked)).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn other_sentences_are_left_alone() {
        let flagged: Vec<_> = NOT_DENIED.iter().filter(|marked| read(marked)).collect();
        assert!(flagged.is_empty(), "{flagged:#?}");
    }

    #[test]
    fn a_mention_that_encloses_an_end_hides_its_cues() {
        let text = "X not otherwise specified follows Y";
        assert!(denies(text, [0..1, 34..35], [0..1, 34..35].into_iter()));
        assert!(!denies(text, [0..1, 34..35], [0..1, 0..25, 34..35].into_iter()));
    }

    #[test]
    fn only_the_text_near_the_pair_is_read() {
        let filler = "étude ".repeat(1000);
        assert!(read(&format!("{filler}{{X}} did not bind {{Y}} {filler}")));
        assert!(!read(&format!("{{X}} did not bind {filler}{{Y}}")));
    }

    #[test]
    fn no_text_or_span_causes_a_panic() {
        let mut pieces: Vec<_> = WORDS.iter().flat_map(|row| row.1.split(' ').take(3)).collect();
        pieces.extend([",", ".", "-fed", "binds", "é", "不", "n’t", "", "\u{a0}"]);
        let mut state = 1_u64;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % limit
        };
        let mut denied = 0;
        for _ in 0..50_000 {
            let text: String =
                (0..below(16)).flat_map(|_| [pieces[below(pieces.len())], [" ", " ", ""][below(3)]]).collect();
            let mut spans =
                [(); 4].map(|()| below(text.len() + 2)).map(|start| start..(start + below(6)).wrapping_sub(1));
            let ends = [spans[0].clone(), spans[1].clone()];
            spans.sort_by_key(|span| span.start);
            denied += usize::from(denies(&text, ends, spans.into_iter()));
        }
        assert!(denied > 100, "only {denied} texts reached a denial");
    }
}
