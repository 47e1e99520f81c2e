package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.PoolScope;

/** What the tasks with options of one pool share. It saves each of them a field. */
public final class KeyScope extends PoolScope {
  private final Mailboxes mailboxes;

  public KeyScope(PoolScope pool) {
    this(pool, pool.wrapsTasks, new Mailboxes(pool.dispatcher()));
  }

  private KeyScope(PoolScope pool, boolean wrapsTasks, Mailboxes mailboxes) {
    super(pool, wrapsTasks);
    this.mailboxes = mailboxes;
  }

  /** Returns the scope for carriers of tasks that already have the pool's context. */
  public KeyScope withNoContext() {
    return new KeyScope(this, /* wrapsTasks= */ false, mailboxes);
  }

  public Mailboxes mailboxes() {
    return mailboxes;
  }
}
