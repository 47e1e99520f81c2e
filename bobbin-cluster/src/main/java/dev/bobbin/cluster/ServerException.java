package dev.bobbin.cluster;

/**
 * The server did not answer in time, or answered with an error. What was asked of it may have been
 * done all the same. It has no cause, so that no other library's text can show a password.
 */
public final class ServerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ServerException(String message) {
    super(message);
  }
}
