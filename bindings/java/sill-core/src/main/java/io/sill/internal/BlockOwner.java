package io.sill.internal;

/** A buffer that moves from block to block as it grows and is trimmed. */
abstract class BlockOwner {
    private final boolean isLocked;
    private Block block = Block.allocate();

    /** One that is used only under a lock need not leave its old blocks to the collector. */
    BlockOwner(boolean isLocked) {
        this.isLocked = isLocked;
    }

    final void moveTo(Block next) {
        Block old = block;
        block = next;
        if (isLocked && old != next) {
            old.memory().clean();
        }
    }

    /** It may lose its contents. */
    final void trim() {
        moveTo(block.trimmed());
    }

    final Block block() {
        return block;
    }
}
