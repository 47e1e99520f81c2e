package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.util.Set;
import javax.management.Attribute;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool that asks for it can be read and resized through the platform's MBean server. */
class JmxTest extends PoolFixture {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  @Test
  void isThereFromRegistrationUntilTermination() throws Exception {
    ThreadPool pool = pool(builder());
    assertThat(beans()).isEmpty();

    pool.registerMBean();
    pool.registerMBean();
    assertThat(beans()).containsExactly(new ObjectName("dev.bobbin:type=ThreadPool,name=\"test\""));

    finish(pool);
    assertThat(beans()).isEmpty();
    pool.registerMBean();
    assertThat(beans()).isEmpty();
  }

  @Test
  void showsASaturatedPoolAndGrowsItLive() throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(2));
    pool.registerMBean();
    ObjectName name = beans().iterator().next();
    PoolMXBean bean = JMX.newMXBeanProxy(SERVER, name, PoolMXBean.class);
    fill(pool);
    waitUntil(() -> blocked.get() == 1);
    assertThat(SERVER.getAttribute(name, "QueueSize")).isEqualTo(2);
    assertThat(bean.getAccepted()).isEqualTo(3);
    assertThat(bean.getRefused()).isOne();
    assertThat(bean.getDiagnosis()).contains("2 tasks wait");
    assertThat(bean.workers()).singleElement().asString().contains("running");

    bean.resize(2, 2);
    SERVER.setAttribute(name, new Attribute("MaxThreads", 3));
    bean.setQueueCapacity(7);

    waitUntil(() -> blocked.get() == 3);
    assertThat(pool.getCorePoolSize()).isEqualTo(2);
    assertThat(pool.getQueueCapacity()).isEqualTo(7);
    assertThatThrownBy(() -> bean.resize(9, 4)).hasMessageContaining("minimum 9 exceeds maximum 4");
    assertThat(bean.getMaxThreads()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,type=Other", "*", "say \"what?\"", "two\nlines", "back\\slash: é"})
  void anyNameStaysText(String text) throws Exception {
    pool(ThreadPool.builder(text)).registerMBean();

    ObjectName name = beans().iterator().next();

    assertThat(name.getKeyPropertyList()).containsOnlyKeys("type", "name");
    assertThat(ObjectName.unquote(name.getKeyProperty("name"))).isEqualTo(text);
  }

  @Test
  void secondPoolOfOneNameIsRefusedAndLeavesTheFirstAlone() throws Exception {
    pool(builder()).registerMBean();
    ThreadPool second = pool(builder());

    assertThatIllegalStateException()
        .isThrownBy(second::registerMBean)
        .withMessageContaining("a live pool of that name");

    finish(second);
    assertThat(beans()).hasSize(1);
  }

  private static Set<ObjectName> beans() throws Exception {
    return SERVER.queryNames(new ObjectName("dev.bobbin:*"), null);
  }
}
