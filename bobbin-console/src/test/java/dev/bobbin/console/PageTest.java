package dev.bobbin.console;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** Uses the page in a real browser. Screenshots are left in target/screenshots. */
class PageTest extends Fixture {
  private static final String SELECT_ALL = Keys.chord(Keys.CONTROL, "a");

  private static Browser browser;

  @BeforeEach
  void startBrowser() {
    // Not before all, or Maven would not count the tests as skipped.
    if (browser == null) {
      browser = new Browser();
    }
    browser.look("light", 1360, 1000);
  }

  @AfterEach
  void pageMadeNoError() {
    if (browser != null) {
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @AfterAll
  static void quitBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @Test
  void saturatedPoolIsExplainedAndThenFixedByKeyboardAlone() {
    ThreadPool pool = pool("checkout", 2, 3);
    using(PoolConsole.serve(manager));
    block(pool, 5, "charge a card");
    awaitStuck(2);
    assertThatThrownBy(() -> block(pool, 1, "one too many"))
        .isInstanceOf(RejectedExecutionException.class);
    open();

    awaitText("#diagnosis", "all 2 threads are blocked in dev.bobbin.console.Fixture$Stuck.run");
    awaitText("#charts .series", "Queued 3");
    assertThat(browser.text("#status")).isEqualTo("Saturated");
    assertThat(browser.texts("#charts canvas")).hasSize(4);
    assertThat(browser.text("[data-stat=refused]")).isEqualTo("1");
    assertThat(browser.texts("#states button")).contains("Waiting 2", "Idle 0");

    // Past the filter, the list and the minimum. Tab selects a field's text.
    press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, "5", Keys.ENTER);
    awaitText("#outcome", "Threads: 2 to 5.");
    awaitStuck(5);
    press(Keys.TAB, Keys.TAB, "40", Keys.ENTER);
    await().until(() -> pool.getQueueCapacity() == 40);
    press(Keys.TAB, Keys.TAB, Keys.SPACE);
    awaitText("#pause", "Resume");
    assertThat(pool.isPaused()).isTrue();
    press(Keys.SPACE);
    await().until(() -> !pool.isPaused());
  }

  @Test
  void badValueGetsAMessageAndEscapeBringsBackTheTrueOne() {
    ThreadPool pool = pool("checkout", 2, 3);
    serveAndOpen();
    WebElement min = browser.find("[name=min]");

    min.sendKeys(SELECT_ALL, "9", Keys.ENTER);

    awaitText("#outcome", "Not changed. threads: minimum 9 exceeds maximum 2");
    assertThat(pool.getCorePoolSize()).isEqualTo(2);
    min.sendKeys(Keys.ESCAPE);
    assertThat(min.getDomProperty("value")).isEqualTo("2");
  }

  @Test
  void typingFocusAndAnOpenStackOutlastARefresh() {
    ThreadPool pool = pool("checkout", 2, 3);
    block(pool, 1, "charge a card");
    awaitStuck(1);
    serveAndOpen();
    browser.find("[name=max]").sendKeys(SELECT_ALL, "77");
    WebElement row = browser.find("summary");
    assertThat(browser.find("pre").getDomProperty("textContent")).isEmpty();
    row.sendKeys(Keys.ENTER);
    awaitText("pre", "Stuck.run");

    pool.setQueueCapacity(8);
    block(pool, 1, "charge another");
    awaitText("#workers .task", "charge another");

    assertThat(browser.find("[name=max]").getDomProperty("value")).isEqualTo("77");
    assertThat(browser.find("[name=capacity]").getDomProperty("value")).isEqualTo("8");
    assertThat(browser.driver.switchTo().activeElement()).isEqualTo(row);
    assertThat(browser.text("pre")).contains("Stuck.run");
  }

  @Test
  void namesStayText() {
    String markup = "<img src=icon.svg>&amp;\"é";
    ThreadPool pool = pool(markup, 2, 1);
    block(pool, 1, markup);
    pool.task(() -> gate.acquireUninterruptibly()).name(markup + " by name").submit();
    awaitStuck(2);
    serveAndOpen();

    assertThat(browser.texts("h1, #pools .name, #workers .name, #workers .task"))
        .hasSize(6)
        .allMatch(text -> text.startsWith(markup));
    assertThat(browser.texts("#workers .task")).contains(markup + " by name");
    assertThat(browser.texts("img")).hasSize(1);
  }

  @Test
  void pageFollowsPoolsAsTheyComeAndGoAndSaysWhenTheApplicationHasGone() throws Exception {
    Watchlist watchlist = serveByHand(PATIENCE);
    browser.driver.get(url.toString());
    awaitText("#no-pool", "There is no pool yet.");

    ThreadPool onUsersQueue =
        manager.create(
            "old", name -> new ThreadPool(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()));
    pool("other", 1, 1);
    watchlist.sample();
    awaitText("#users-queue", "need Bobbin's own queue");
    assertThat(browser.texts("#controls button:disabled")).containsExactly("Set capacity", "Pause");

    onUsersQueue.close();
    watchlist.sample();
    awaitText("#no-pool", "This pool has ended.");
    assertThat(browser.texts("#pools .name")).containsExactly("other");

    closeOpened();
    browser.find("#pools a").click();
    awaitText("#trouble", "The application does not answer.");
  }

  @Test
  void fiftyPoolsAndTwoThousandThreadsCanBeSearchedInEitherThemeAtAnyWidth() throws IOException {
    block(pool("ingest", 1020, 100), 1019, "read a partition");
    block(manager.pools().get(0), 1, "the odd one out, with a long name: " + "x".repeat(200));
    for (int i = 2; i <= 50; i++) {
      String name = i == 3 ? "a-pool-with-a-very-long-name-".repeat(3) : "tenant-" + i;
      block(pool(name, 20, 10), i % 4 == 0 ? 30 : 20, "query");
    }
    awaitStuck(2000);
    serveAndOpen();

    assertThat(browser.texts("#pools a")).hasSize(50);
    assertThat(browser.text("#census")).isEqualTo("50 pools, 12 saturated");
    assertThat(browser.texts("#states button")).contains("All 1,020");
    assertThat(browser.texts("#workers summary")).hasSize(50);
    awaitText("#charts .series", "Busy 1,020");
    String light = assertFits("light", 1360);
    browser.find("#more-workers").click();
    assertThat(browser.texts("#workers summary")).hasSize(200);
    browser.find("#worker-filter").sendKeys(" ODD ");
    browser.find("summary").click();
    awaitText("pre", "Stuck.run");
    assertThat(browser.text("#workers .task")).startsWith("the odd one out");
    assertThat(assertFits("dark", 1360)).isNotEqualTo(light);
    assertFits("dark", 360);

    browser.find("#pool-filter").sendKeys("TENANT-4", Keys.ENTER);
    press(Keys.ARROW_DOWN);
    awaitText("h1", "tenant-40");
  }

  /** Returns the colour of the page. */
  private String assertFits(String theme, int width) throws IOException {
    browser.look(theme, width, width > 1000 ? 1200 : 2400);
    await().until(() -> browser.holds("document.documentElement.scrollWidth <= " + width));
    browser.driver.executeScript("scrollTo(0, 0)");
    browser.screenshot(theme + "-" + width);
    return browser.find("body").getCssValue("background-color");
  }

  private void serveAndOpen() {
    using(PoolConsole.serve(manager));
    open();
  }

  private void open() {
    browser.driver.get(url.toString());
    await().until(() -> !browser.text("h1").isEmpty());
  }

  private static void press(CharSequence... keys) {
    new Actions(browser.driver).sendKeys(keys).perform();
  }

  private static void awaitText(String selector, String expected) {
    await().untilAsserted(() -> assertThat(browser.text(selector)).contains(expected));
  }
}
