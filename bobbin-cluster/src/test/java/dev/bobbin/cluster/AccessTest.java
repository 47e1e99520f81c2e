package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest extends Fixture {
  private static final String SECRET = "s3cret+p@ss/w:rd";

  @TempDir Path folder;

  // These only parse and check: nothing here can open a connection.
  @ParameterizedTest
  @ValueSource(
      strings = {
        "queue.invalid:6379",
        "rediss://user:@queue_1.invalid:7000/2",
        "redis://localhost.invalid",
        "redis://127.0.0.1.invalid",
        "redis://192.0.2.1",
        "redis://[2001:db8::1]"
      })
  void serverOffLoopbackNeedsCredentials(String url) {
    List<Address> servers = List.of(Address.parse("redis://localhost"), Address.parse(url));
    Access access = new Access();

    assertThatThrownBy(() -> access.configFor(servers)).hasMessageContaining("needs credentials");
    access.password = SECRET;
    assertThat(access.configFor(servers).getPassword()).isEqualTo(SECRET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " REDIS://LocalHost/ ",
        "valkey://127.1.2.3:1",
        "redis://[::1]:6380",
        "localhost:6380",
        "127.0.0.1"
      })
  void loopbackNeedsNone(String url) {
    assertThat(new Access().configFor(List.of(Address.parse(url))).getPassword()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://:s3cret@localhost",
        "redis://:s3cret%zz@localhost",
        "redis://user:s3cret",
        "redis://:s3cret@local host",
        "redis://localhost?password=s3cret"
      })
  void malformedUrlIsNotQuoted(String url) {
    Throwable refusal = catchThrowable(() -> Address.parse(url));

    assertThat(refusal).isInstanceOf(IllegalArgumentException.class);
    assertThat(Throwables.getStackTrace(refusal)).doesNotContain("s3cret", "zz");
  }

  @Test
  void passwordWorksAndIsInNoLogOrError() throws Exception {
    Logger redisson = Logger.getLogger("org.redisson");
    redisson.setLevel(Level.ALL);
    closing(() -> redisson.setLevel(null));
    LocalServer server =
        closing(
            startServer(
                "--requirepass",
                SECRET,
                "--user",
                "app",
                "on",
                ">" + SECRET,
                "~bobbin:*",
                "+@all",
                "-@dangerous"));
    String inUrl = server.url().replace("//", "//app:" + SECRET.replace("/", "%2F") + "@");
    ClusterQueue queue = closing(builder().connect(inUrl));
    ClusterQueue other = closing(builder().password(SECRET).connect(server.url()));
    ClusterWorker worker = worker(queue).start();
    assertThat(result(other.submit(ECHO, "let in"))).isEqualTo("let in");
    worker.close();

    Throwable wrong = catchThrowable(() -> builder().password("s3cret!").connect(server.url()));
    Throwable none = catchThrowable(() -> builder().connect(server.url()));
    Throwable two = catchThrowable(() -> builder().password("s3cret!").connect(inUrl));
    server.restart();
    assertThat(queue.size()).isZero();

    assertThat(wrong).isInstanceOf(ServerException.class).hasMessageContaining("WRONGPASS");
    assertThat(none).hasMessageContaining("NOAUTH");
    assertThat(two).hasMessageContaining("More than one password");
    Stream.of(wrong, none, two).map(Throwables::getStackTrace).forEach(log::append);
    assertThat(log.toString()).contains("AUTH(password masked)").doesNotContain("s3cret");
  }

  @Test
  void tlsChecksTheAuthorityAndTheHostName() throws Exception {
    assumeServer();
    openssl("req -x509 -subj /CN=authority -out ca.pem -keyout ca.key");
    openssl(
        "req -x509 -subj /CN=server -out server.pem -keyout server.key -CA ca.pem -CAkey ca.key"
            + " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE");
    run(
        "openssl pkcs12 -export -in server.pem -inkey server.key -out client.p12 -passout pass:test");
    Path authority = folder.resolve("ca.pem");
    int port = freePort();
    closing(
        startServer(
            "--tls-port", "" + port,
            "--tls-cert-file", folder + "/server.pem",
            "--tls-key-file", folder + "/server.key",
            "--tls-ca-cert-file", authority.toString()));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    char[] pin = "test".toCharArray();
    keys.init(KeyStore.getInstance(folder.resolve("client.p12").toFile(), pin), pin);
    ClusterQueueBuilder trusting = builder().trust(authority).clientCertificate(keys);

    ClusterQueue queue = closing(trusting.connect("rediss://localhost:" + port));
    worker(queue).start();

    assertThat(result(queue.submit(ECHO, "in private"))).isEqualTo("in private");
    assertThatThrownBy(() -> trusting.connect("rediss://127.0.0.1:" + port))
        .hasMessageContaining("No subject alternative names matching");
    assertThatThrownBy(
            () -> builder().clientCertificate(keys).connect("rediss://localhost:" + port))
        .hasMessageContaining("certification path");
    assertThatThrownBy(() -> trusting.connect("redis://localhost:" + port))
        .hasMessageContaining("no TLS");
  }

  private void openssl(String request) throws Exception {
    run("openssl " + request + " -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes");
  }

  private void run(String command) throws Exception {
    Process process =
        new ProcessBuilder(command.split(" "))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
