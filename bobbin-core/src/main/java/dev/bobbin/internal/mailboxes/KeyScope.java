package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.PoolScope;

/** What the tasks with options of one pool share. It saves each of them a field. */
public final class KeyScope extends PoolScope {
  private final Mailboxes mailboxes;

  public KeyScope(PoolScope pool) {
    super(pool);
    mailboxes = new Mailboxes(pool.dispatcher());
  }

  public Mailboxes mailboxes() {
    return mailboxes;
  }
}
