<?xml version="1.0" encoding="UTF-8"?>
<!-- Example records, written for libner, of two real books. -->
<modsCollection xmlns="http://www.loc.gov/mods/v3">
  <mods>
    <titleInfo><title>Wonderful Adventures of Mrs. Seacole in Many Lands</title></titleInfo>
    <name type="personal"><namePart>Seacole, Mary</namePart><namePart type="date">1805-1881</namePart></name>
    <originInfo>
      <place><placeTerm type="text">London</placeTerm></place>
      <dateIssued>1857</dateIssued>
    </originInfo>
    <language><languageTerm type="code">eng</languageTerm></language>
    <abstract>A memoir of nursing and trade in Jamaica, Panama and the Crimea, with a preface by
      William Howard Russell.</abstract>
    <subject><geographic>Jamaica</geographic></subject>
    <identifier type="local">example-1</identifier>
  </mods>
  <mods>
    <titleInfo><title>On the Origin of Species</title></titleInfo>
    <name type="personal"><namePart>Darwin, Charles</namePart><namePart type="date">1809-1882</namePart></name>
    <originInfo>
      <place><placeTerm type="text">London</placeTerm></place>
      <dateIssued>1859-11-24</dateIssued>
    </originInfo>
    <language><languageTerm type="code">eng</languageTerm></language>
    <abstract>Sets out the theory of natural selection, which Charles Darwin and Alfred Russel Wallace
      had put before the Linnean Society the year before.</abstract>
    <identifier type="local">example-2</identifier>
  </mods>
</modsCollection>
