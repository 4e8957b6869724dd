package programs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Weighted rules that expand to text. A rule is its name at the margin, and then its productions:
 *
 * <pre>
 * int = 1            a rule that the shrinker may replace by "1". With "name:" it may not
 *   5 $intVariable   a weight and a text, which goes on in lines that are indented further
 *   2+ ($int + $int) the more + productions it lies in, the rarer it is. Statements use * likewise
 * </pre>
 *
 * <pre>
 * $name      expands the rule, or repeats the text that the name is bound to. A production that uses an unbound name is not chosen
 * ${a~b}     one of the texts
 * $(text)    the rule that the text names
 * $[x=text]  binds x for the rest of the production, and for all that it expands. $[x] unbinds it
 * $#  $*  $/ a number of this production's own; the number of * productions around it; a new line
 * </pre>
 */
final class Grammar {
    enum Growth { NONE, EXPRESSION, STATEMENT }

    record Rule(String simplest, List<Production> productions, boolean isNamed) {}

    record Production(int weight, Growth growth, List<Part> parts) {}

    sealed interface Part {}

    record Literal(String text) implements Part {}

    record Use(String name) implements Part {}

    record Choice(Rule rule) implements Part {}

    record ComputedUse(List<Part> name) implements Part {}

    /** The value is null to unbind. */
    record Binding(String name, List<Part> value) implements Part {}

    private static final Pattern HEADER = Pattern.compile("([\\w.]+)(?::| = ?(.*))");
    private static final Pattern PRODUCTION = Pattern.compile("(\\d+)([+*]?) ?(.*)", Pattern.DOTALL);
    private static final Pattern NAME = Pattern.compile("[A-Za-z]+|[#*]");

    final Map<String, Rule> rules = new HashMap<>();

    Grammar(String text) {
        for (String paragraph : text.replaceAll("(?m)^ *#.*\n", "").strip().split("\n+(?=\\S)")) {
            String[] entries = paragraph.split("\n  (?=\\S)");
            Matcher header = match(HEADER, entries[0]);
            List<Production> productions = new ArrayList<>();
            for (int i = 1; i < entries.length; i++) {
                Matcher entry = match(PRODUCTION, entries[i].replaceAll("\n +", "\n"));
                Growth growth = entry.group(2).isEmpty() ? Growth.NONE : entry.group(2).equals("+") ? Growth.EXPRESSION : Growth.STATEMENT;
                productions.add(new Production(Integer.parseInt(entry.group(1)), growth, parse(entry.group(3))));
            }
            if (rules.put(header.group(1), new Rule(header.group(2), productions, true)) != null) {
                throw new IllegalArgumentException("two rules are called " + header.group(1));
            }
        }
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) throw new IllegalArgumentException("bad grammar at: " + text);
        return matcher;
    }

    private static List<Part> parse(String text) {
        List<Part> parts = new ArrayList<>();
        int at = 0;
        for (int dollar; (dollar = text.indexOf('$', at)) >= 0; ) {
            parts.add(new Literal(text.substring(at, dollar)));
            Matcher name = NAME.matcher(text).region(dollar + 1, text.length());
            char opening = text.charAt(dollar + 1);
            if (name.lookingAt()) {
                parts.add(new Use(name.group()));
                at = name.end();
            } else if (opening == '/') {
                parts.add(new Literal("\n"));
                at = dollar + 2;
            } else {
                at = findUnnested(text, dollar + 2, "}])") + 1;
                parts.add(parseBracketed(opening, text.substring(dollar + 2, at - 1)));
            }
        }
        parts.add(new Literal(text.substring(at)));
        return parts;
    }

    private static Part parseBracketed(char opening, String text) {
        if (opening == '(') return new ComputedUse(parse(text));
        if (opening == '[') {
            String[] sides = text.split("=", 2);
            return new Binding(sides[0], sides.length == 2 ? parse(sides[1]) : null);
        }
        List<Production> choices = new ArrayList<>();
        for (int start = 0, end; start <= text.length(); start = end + 1) {
            end = findUnnested(text, start, "~");
            choices.add(new Production(1, Growth.NONE, parse(text.substring(start, end))));
        }
        return new Choice(new Rule(null, choices, false));
    }

    /** The first of the characters that lies in no further brackets, or the end. */
    private static int findUnnested(String text, int at, String characters) {
        for (int depth = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (depth == 0 && characters.indexOf(next) >= 0) break;
            depth += "{[(".indexOf(next) >= 0 ? 1 : "}])".indexOf(next) >= 0 ? -1 : 0;
        }
        return at;
    }
}
