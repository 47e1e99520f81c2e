package dev.bobbin.servers;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void testsUseOnlyThePublicApi() {
    var module = new ClassFileImporter().importPackagesOf(getClass());
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..bobbin.internal..")
        .check(module);
  }
}
