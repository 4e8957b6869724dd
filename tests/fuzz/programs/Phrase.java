package programs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A piece of a program: a literal text, or what a rule expanded to. A bound phrase is the child of all that use it. */
final class Phrase {
    final Grammar.Rule rule; // Or null.
    final String literal;
    final List<Phrase> children = new ArrayList<>();

    Phrase(Grammar.Rule rule, String literal) {
        this.rule = rule;
        this.literal = literal;
    }

    /** Its text, with some phrases standing in for others. */
    String text(Map<Phrase, Phrase> replacements) {
        StringBuilder out = new StringBuilder();
        write(out, replacements);
        return out.toString();
    }

    Phrase after(Map<Phrase, Phrase> replacements) {
        Phrase replacement = replacements.get(this);
        return replacement == null ? this : replacement.after(replacements);
    }

    private void write(StringBuilder out, Map<Phrase, Phrase> replacements) {
        Phrase shown = after(replacements);
        out.append(shown.literal);
        for (Phrase child : shown.children) child.write(out, replacements);
    }
}
