package io.sill.apps.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A command line of options that each take one or more words. A bad one ends the program. */
public final class Arguments {
    private final String usage;
    private final Map<String, List<String>> unread = new LinkedHashMap<>();

    public Arguments(String usage, String[] words) {
        this.usage = usage;
        List<String> values = null;
        for (String word : words) {
            if (word.equals("--help") || word.equals("-h")) {
                System.out.print(usage);
                System.exit(0);
            } else if (word.startsWith("--")) {
                values = unread.computeIfAbsent(word, option -> new ArrayList<>());
            } else {
                require(values != null, word + " follows no option");
                values.add(word);
            }
        }
    }

    /** {@code parse} refuses a word with an IllegalArgumentException. */
    public <T> List<T> list(String option, Function<String, T> parse, List<T> otherwise) {
        List<String> words = unread.remove(option);
        if (words == null) {
            return otherwise;
        }
        require(!words.isEmpty(), option + " needs a value");
        List<T> values = new ArrayList<>();
        for (String word : words) {
            try {
                values.add(parse.apply(word));
            } catch (IllegalArgumentException e) {
                require(false, option + " does not take " + word);
            }
        }
        return values.stream().distinct().toList();
    }

    public <T> T one(String option, Function<String, T> parse, T otherwise) {
        List<T> values = list(option, parse, List.of());
        require(values.size() <= 1, option + " takes one value");
        return values.isEmpty() ? otherwise : values.get(0);
    }

    /** Those of {@code choices} that the option names, or all of them. */
    public <T> List<T> some(String option, T[] choices) {
        return list(option, word -> choose(choices, word), List.of(choices));
    }

    public static <T> T choose(T[] choices, String word) {
        for (T choice : choices) {
            if (choice.toString().equals(word)) {
                return choice;
            }
        }
        throw new IllegalArgumentException(word);
    }

    public static int positive(String word) {
        int number = Integer.parseInt(word);
        if (number < 1) {
            throw new IllegalArgumentException(word);
        }
        return number;
    }

    public void requireNoMore() {
        require(unread.isEmpty(), "unknown option " + String.join(" ", unread.keySet()));
    }

    public void require(boolean holds, String complaint) {
        if (!holds) {
            System.err.print(complaint + "\n\n" + usage);
            System.exit(2);
        }
    }
}
