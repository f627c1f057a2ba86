//! The library names a setting by its field, in backticks. Messages here name its flag instead.

use std::sync::OnceLock;

use clap::Command;

/// The field and the flag of each argument of the running subcommand, and then of `train`.
static FLAGS: OnceLock<Vec<(String, String)>> = OnceLock::new();

/// Takes note of the `running` subcommand's flags, and of those of `train`, which a message about a model's folder may
/// name. An argument's id is the name of the library's field.
pub fn learn(command: &Command, running: &str) {
    let flags = [(running, ""), ("train", "train ")].into_iter().flat_map(|(name, prefix)| {
        let flag =
            move |arg: &clap::Arg| Some((format!("`{}`", arg.get_id()), format!("{prefix}--{}", arg.get_long()?)));
        command.find_subcommand(name).into_iter().flat_map(Command::get_arguments).filter_map(flag)
    });
    FLAGS.get_or_init(|| flags.collect());
}

/// `message` with each field that has a flag replaced by it. Text in double quotes is the user's, and stays.
pub fn with_flags(message: &str) -> String {
    let (mut shown, mut rest) = (String::new(), message);
    while let Some(at) = rest.find(['`', '"']) {
        shown.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, text) = match FLAGS.get().into_iter().flatten().find(|(field, _)| rest.starts_with(field)) {
            Some((field, flag)) => (field.len(), &**flag),
            None => quoted(rest).map_or((1, &rest[..1]), |text| (text.len(), text)),
        };
        shown.push_str(text);
        rest = &rest[length..];
    }
    shown + rest
}

/// The quoted text that `text` starts with, in which a backslash escapes the next character.
fn quoted(text: &str) -> Option<&str> {
    let mut is_escaped = false;
    let end = text.strip_prefix('"')?.find(|c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    Some(&text[..end + 2])
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn fields_become_flags_except_in_quotes() {
        learn(&crate::Cli::command(), "check");
        for (message, shown) in [
            ("pass `id_prefixes` Gene=GENE: or `kg_columns`", "pass --id-prefix Gene=GENE: or --kg-columns"),
            (r#""a \" `kg` \\" is not in `kg`"#, r#""a \" `kg` \\" is not in --kg"#),
            ("5\" disk: missing field `text`; pass `format`", "5\" disk: missing field `text`; pass --format"),
            ("`resume` continues it", "train --resume continues it"),
        ] {
            assert_eq!(with_flags(message), shown);
        }
    }
}
