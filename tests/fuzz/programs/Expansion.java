package programs;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import programs.Grammar.Growth;
import programs.Grammar.Part;
import programs.Grammar.Production;
import programs.Grammar.Rule;

/**
 * Expands a grammar from a seed. Each program nearly shuns some productions and favors others, because a fault often needs
 * much of one thing and none of another (Groce and others, "Swarm Testing", 2012).
 */
final class Expansion {
    private static final double[] TASTES = {0.03, 0.03, 0.03, 1, 1, 1, 1, 1, 1, 6};

    // What the weight of a growing production is multiplied by, at each depth.
    private static final double[] EXPRESSION_DAMPING = {1, 0.4, 0.15, 0.05, 0};
    private static final double[] STATEMENT_DAMPING = {1, 0.5, 0.2, 0.05, 0};
    private static final int USUAL_SIZE = 1500;

    private record Bound(String name, Phrase value, Bound outer) {}

    private record Scope(Bound names, int expressions, int statements) {
        Scope with(String name, Phrase value) {
            return new Scope(new Bound(name, value, names), expressions, statements);
        }

        Scope inside(Growth growth) {
            return new Scope(names, expressions + (growth == Growth.EXPRESSION ? 1 : 0), statements + (growth == Growth.STATEMENT ? 1 : 0));
        }

        Phrase find(String name) {
            if (name.equals("*")) return new Phrase(null, Integer.toString(statements));
            for (Bound bound = names; bound != null; bound = bound.outer) {
                if (bound.name.equals(name)) return bound.value;
            }
            return null;
        }
    }

    private static final Phrase EMPTY = new Phrase(null, "");

    private final Grammar grammar;
    private final SplittableRandom random;
    private final Map<Production, Double> tastes = new IdentityHashMap<>();
    private int size;

    private Expansion(Grammar grammar, long seed) {
        this.grammar = grammar;
        this.random = new SplittableRandom(seed);
    }

    static Phrase of(Grammar grammar, long seed) {
        return new Expansion(grammar, seed).expand("program", new Scope(null, 0, 0));
    }

    private Phrase expand(String name, Scope scope) {
        Phrase bound = scope.find(name);
        if (bound != null) return bound;
        Rule rule = grammar.rules.get(name);
        if (rule == null) throw new IllegalArgumentException("no rule is called " + name);
        return expand(rule, scope.with("#", new Phrase(null, Integer.toString(++size))));
    }

    private Phrase expand(Rule rule, Scope scope) {
        Production chosen = null;
        double total = 0;
        for (Production production : rule.productions()) {
            double weight = weight(rule, production, scope);
            total += weight;
            if (weight > 0 && random.nextDouble() * total <= weight) chosen = production;
        }
        if (chosen == null) throw new IllegalArgumentException("none of these fits: " + rule.productions());
        return expand(rule, chosen.parts(), scope.inside(chosen.growth()));
    }

    private Phrase expand(Rule rule, List<Part> parts, Scope scope) {
        Phrase phrase = new Phrase(rule, "");
        for (Part part : parts) {
            if (part instanceof Grammar.Literal literal) {
                phrase.children.add(new Phrase(null, literal.text()));
            } else if (part instanceof Grammar.Use use) {
                phrase.children.add(expand(use.name(), scope));
            } else if (part instanceof Grammar.Choice choice) {
                phrase.children.add(expand(choice.rule(), scope));
            } else if (part instanceof Grammar.ComputedUse use) {
                phrase.children.add(expand(expand(null, use.name(), scope).text(Map.of()), scope));
            } else if (part instanceof Grammar.Binding binding) {
                scope = scope.with(binding.name(), binding.value() == null ? null : expand(null, binding.value(), scope));
            }
        }
        return phrase;
    }

    private double weight(Rule rule, Production production, Scope scope) {
        if (!fits(production, scope)) return 0;
        if (!rule.isNamed()) return 1;
        double weight = production.weight() * tastes.computeIfAbsent(production, unused -> TASTES[random.nextInt(TASTES.length)]);
        if (production.growth() == Growth.NONE) return weight;
        double damping = production.growth() == Growth.EXPRESSION ? EXPRESSION_DAMPING[scope.expressions] : STATEMENT_DAMPING[scope.statements];
        return weight * damping * (size > USUAL_SIZE ? 0.01 : 1);
    }

    private boolean fits(Production production, Scope scope) {
        for (Part part : production.parts()) {
            if (part instanceof Grammar.Binding binding) {
                scope = scope.with(binding.name(), binding.value() == null ? null : EMPTY);
            } else if (part instanceof Grammar.Use use && !grammar.rules.containsKey(use.name()) && scope.find(use.name()) == null) {
                return false;
            }
        }
        return true;
    }
}
