import io.sill.Address;
import io.sill.Pool;
import io.sill.Store;
import io.sill.Table;

import java.nio.file.Path;

public class Hello {
    public static void main(String[] arguments) {
        try (Pool pool = Pool.open(64 << 20);
                Store store = pool.openStore(Path.of("hello.state"))) {
            Table pages = store.openTable("pages");
            pages.put(Address.of("ada".getBytes()), "/home".getBytes());
            store.checkpoint(store.checkpoints().size(), new byte[0]);
            System.out.println(new String(pages.get(Address.of("ada".getBytes()))));
        }
    }
}
