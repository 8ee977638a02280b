package io.sill;

import io.sill.internal.NativeStore;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.LongFunction;

/** Steps through what is read a page at a time. After a failed read it can be asked again. */
final class Pages<T> implements Iterator<T> {
    record Page<T>(List<T> elements, boolean hasMore) {}

    private final NativeStore store;
    private final long generation;
    private final LongFunction<Page<T>> read;
    private Iterator<T> page = Collections.emptyIterator();
    private boolean hasMore = true;
    private long elementsRead;

    /** {@code read} is told how many elements the earlier pages had. */
    Pages(NativeStore store, LongFunction<Page<T>> read) {
        this.store = store;
        this.generation = store.generation();
        this.read = read;
    }

    @Override
    public boolean hasNext() {
        while (!page.hasNext() && hasMore) {
            Page<T> next = readPage();
            elementsRead += next.elements().size();
            page = next.elements().iterator();
            hasMore = next.hasMore();
        }
        return page.hasNext();
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return page.next();
    }

    /** It looks for a restore after the read, since another thread may make one just before. */
    private Page<T> readPage() {
        Page<T> next = read.apply(elementsRead);
        if (store.generation() != generation) {
            throw new SillException(
                    SillException.Status.GONE,
                    store.directory() + ": the store was restored since this iterator was made");
        }
        return next;
    }
}
