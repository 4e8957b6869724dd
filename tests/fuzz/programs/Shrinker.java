package programs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes a failing program small. An edit replaces a phrase by its rule's simplest text, or by a phrase of that rule inside it.
 * Starting a VM costs as much as many programs do, so edits are tried in batches, the largest first: each alone, and then
 * ever more of the harmless ones together.
 */
final class Shrinker {
    private static final int BATCH_SIZE = 48;

    private record Edit(Phrase from, Phrase to, int saving) {}

    private final long seed;
    private final Mode mode;
    private final Path work;
    private final Phrase program;
    private final Map<Phrase, Phrase> simplest = new HashMap<>();
    private final Set<List<Phrase>> tried = new HashSet<>();
    private Map<Phrase, Phrase> replacements = new HashMap<>();

    Shrinker(long seed, Mode mode, Path work) {
        this.seed = seed;
        this.mode = mode;
        this.work = work;
        this.program = Dialect.generate(seed);
    }

    /** Null if the program does not fail by itself. */
    String shrink() throws IOException, InterruptedException {
        if (!fail(List.of(replacements)).get(0)) return null;
        for (int before = Integer.MAX_VALUE; length(program) < before; tried.clear()) {
            before = length(program);
            for (List<Edit> edits; !(edits = untriedEdits()).isEmpty(); ) applyHarmless(edits);
        }
        return program.text(replacements);
    }

    private void applyHarmless(List<Edit> edits) throws IOException, InterruptedException {
        List<Boolean> failsAlone = fail(edits.stream().map(edit -> with(replacements, edit)).toList());
        List<Map<Phrase, Phrase>> growing = new ArrayList<>();
        for (int i = 0; i < edits.size(); i++) {
            if (failsAlone.get(i)) growing.add(with(growing.isEmpty() ? replacements : growing.get(growing.size() - 1), edits.get(i)));
            else tried.add(List.of(edits.get(i).from, edits.get(i).to));
        }
        if (!growing.isEmpty()) replacements = growing.get(Math.max(0, fail(growing).lastIndexOf(true)));
    }

    private static Map<Phrase, Phrase> with(Map<Phrase, Phrase> replacements, Edit edit) {
        Map<Phrase, Phrase> more = new HashMap<>(replacements);
        more.putIfAbsent(edit.from, edit.to);
        return more;
    }

    private List<Edit> untriedEdits() {
        List<Edit> edits = new ArrayList<>();
        for (Phrase phrase : inside(program)) {
            if (phrase.rule == null || phrase.rule.simplest() == null) continue;
            List<Phrase> others = new ArrayList<>(inside(phrase).stream().filter(inner -> inner.rule == phrase.rule).toList());
            others.add(simplest.computeIfAbsent(phrase, unused -> new Phrase(null, phrase.rule.simplest())));
            for (Phrase other : others) {
                int saving = length(phrase) - length(other);
                if (saving > 0 && !tried.contains(List.of(phrase, other))) edits.add(new Edit(phrase, other, saving));
            }
        }
        return edits.stream().sorted(Comparator.comparing(Edit::saving).reversed()).limit(BATCH_SIZE).toList();
    }

    private Set<Phrase> inside(Phrase root) {
        Set<Phrase> found = new LinkedHashSet<>();
        for (Deque<Phrase> pending = new ArrayDeque<>(root.children); !pending.isEmpty(); ) {
            Phrase next = pending.pop().after(replacements);
            if (found.add(next)) pending.addAll(next.children);
        }
        return found;
    }

    private int length(Phrase phrase) {
        return phrase.text(replacements).length();
    }

    private List<Boolean> fail(List<Map<Phrase, Phrase>> variants) throws IOException, InterruptedException {
        Path batch = work.resolve("variants");
        List<String> texts = variants.stream().map(program::text).toList();
        Runner.write(batch, Dialect.compileAll(Collections.nCopies(texts.size(), seed), texts, (variant, error) -> {}));
        List<String> expected = Mode.STOCK.run(batch, texts.size(), work), actual = mode.run(batch, texts.size(), work);
        List<Boolean> verdicts = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) verdicts.add(Fuzz.isDigest(expected.get(i)) && !expected.get(i).equals(actual.get(i)));
        return verdicts;
    }
}
