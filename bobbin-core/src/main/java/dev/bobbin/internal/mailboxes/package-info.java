/** Keys: each has a mailbox, whose tasks run one at a time and in order. */
@NullMarked
package dev.bobbin.internal.mailboxes;

import org.jspecify.annotations.NullMarked;
